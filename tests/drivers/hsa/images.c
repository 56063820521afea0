// Images and samplers, which HIP's arrays and textures are made of. They hold no pixels.
#include "tests/drivers/hsa/driver.h"

#include <hsa/hsa_ext_image.h>

hsa_status_t hsa_ext_image_data_get_info(hsa_agent_t agent, const hsa_ext_image_descriptor_t *shape,
                                         hsa_access_permission_t access,
                                         hsa_ext_image_data_info_t *info) {
  *info = (hsa_ext_image_data_info_t){.size = 4096, .alignment = 256};
  return HSA_STATUS_SUCCESS;
}

// The runtime copies a descriptor from where a handle points.
static uint64_t new_handle(void) { return (uint64_t)calloc(1, 64); }

hsa_status_t hsa_ext_image_create(hsa_agent_t agent, const hsa_ext_image_descriptor_t *shape,
                                  const void *data, hsa_access_permission_t access,
                                  hsa_ext_image_t *image) {
  image->handle = new_handle();
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_ext_image_create_with_layout(hsa_agent_t agent,
                                              const hsa_ext_image_descriptor_t *shape,
                                              const void *data, hsa_access_permission_t access,
                                              hsa_ext_image_data_layout_t layout, size_t row_pitch,
                                              size_t slice_pitch, hsa_ext_image_t *image) {
  return hsa_ext_image_create(agent, shape, data, access, image);
}

hsa_status_t hsa_ext_image_destroy(hsa_agent_t agent, hsa_ext_image_t image) {
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_ext_image_import(hsa_agent_t agent, const void *from, size_t row_pitch,
                                  size_t slice_pitch, hsa_ext_image_t to,
                                  const hsa_ext_image_region_t *region) {
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_ext_image_export(hsa_agent_t agent, hsa_ext_image_t from, void *to,
                                  size_t row_pitch, size_t slice_pitch,
                                  const hsa_ext_image_region_t *region) {
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_ext_sampler_create(hsa_agent_t agent, const hsa_ext_sampler_descriptor_t *how,
                                    hsa_ext_sampler_t *sampler) {
  sampler->handle = new_handle();
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_ext_sampler_destroy(hsa_agent_t agent, hsa_ext_sampler_t sampler) {
  return HSA_STATUS_SUCCESS;
}
