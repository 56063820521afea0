#include "hooks/level_zero/images.h"

#include "hooks/common/registry.h"
#include "hooks/level_zero/gpus.h"
#include "hooks/level_zero/memory.h"
#include "level_zero_functions.h"
#include "preload/record/gaps.h"

struct image {
  struct object object;
  uint64_t pixel_bits, bytes;
};

static PER_PROCESS struct registry images;

// By the value of ze_image_format_layout_t; a planar format has its mean over the planes.
static const uint8_t layout_bits[] = {
    8,  16, 32, 16, 32, 32, 64, 64, 128, // 8 to 32_32_32_32
    32, 32, 16, 16, 16,                  // 10_10_10_2 to 4_4_4_4
    8,  12, 16, 16, 16, 16, 32,          // Y8, NV12, YUYV, VYUY, YVYU, UYVY, AYUV
    24, 32, 24, 16, 24, 32, 32,          // P010, Y410, P012, Y16, P016, Y216, P216
    8,  16, 16, 8,  8,  64, 32,          // P8, YUY2, A8P8, IA44, AI44, Y416, Y210
    12, 12, 8,  16, 16, 24, 24, 24,      // I420, YV12, 400P, 422H, 422V, 444P, RGBP, BRGP
    24, 48, 96,                          // 8_8_8, 16_16_16, 32_32_32
};

static uint64_t pixel_bits(const ze_image_desc_t *desc) {
  if (desc->type == ZE_IMAGE_TYPE_BUFFER) return 8; // its width is in bytes
  return desc->format.layout < sizeof layout_bits ? layout_bits[desc->format.layout] : 0;
}

// A descriptor's other dimensions are ignored, and may hold anything.
static uint64_t whole_bytes(const ze_image_desc_t *desc) {
  ze_image_type_t type = desc->type;
  uint64_t pixels = desc->width;
  if (type == ZE_IMAGE_TYPE_2D || type == ZE_IMAGE_TYPE_2DARRAY || type == ZE_IMAGE_TYPE_3D)
    pixels *= desc->height;
  if (type == ZE_IMAGE_TYPE_3D) pixels *= desc->depth;
  if (type == ZE_IMAGE_TYPE_1DARRAY || type == ZE_IMAGE_TYPE_2DARRAY) pixels *= desc->arraylevels;
  return pixels * pixel_bits(desc) / 8;
}

uint64_t image_bytes(ze_image_handle_t handle, const ze_image_region_t *region) {
  const struct image *image = registry_look_up(&images, handle);
  if (!image) return 0;
  if (!region) return image->bytes;
  return image->pixel_bits * region->width * (region->height ?: 1) * (region->depth ?: 1) / 8;
}

static struct memory add(ze_image_handle_t handle, ze_context_handle_t context,
                         ze_device_handle_t device, const ze_image_desc_t *desc) {
  struct image *image = registry_add(&images, handle, sizeof *image);
  if (image) {
    image->pixel_bits = pixel_bits(desc);
    image->bytes = whole_bytes(desc);
  }
  if (!pixel_bits(desc))
    gap_record("level_zero_image_format", "images of layout %d, which is unknown, count as 0 bytes",
               (int)desc->format.layout);
  return (struct memory){handle_key(handle), whole_bytes(desc), MEMORY_DEVICE,
                         device_of(gpu_of(device)), .owner = context};
}

ze_result_t on_zeImageCreate(struct call *call, ze_context_handle_t context,
                             ze_device_handle_t device, const ze_image_desc_t *desc,
                             ze_image_handle_t *out) {
  call->requested_bytes = desc ? whole_bytes(desc) : 0;
  ze_result_t result = forward_zeImageCreate(call, context, device, desc, out);
  if (result || !desc) return result;
  struct memory memory = add(*out, context, device, desc);
  memory_record(call, &memory, desc->pNext);
  return result;
}

ze_result_t on_zeImageViewCreateExp(struct call *call, ze_context_handle_t context,
                                    ze_device_handle_t device, const ze_image_desc_t *desc,
                                    ze_image_handle_t whole, ze_image_handle_t *out) {
  ze_result_t result = forward_zeImageViewCreateExp(call, context, device, desc, whole, out);
  if (result) return result;
  struct memory view = add(*out, context, device, desc);
  view_record(&level_zero_api, &view, (struct place){handle_key(whole), 0});
  return result;
}

ze_result_t on_zeImageViewCreateExt(struct call *call, ze_context_handle_t context,
                                    ze_device_handle_t device, void *desc, ze_image_handle_t whole,
                                    void *out) {
  return on_zeImageViewCreateExp(call, context, device, desc, whole, out);
}

ze_result_t on_zeImageDestroy(struct call *call, ze_image_handle_t handle) {
  struct image *image = registry_remove_begin(&images, handle);
  ze_result_t result = RELEASE(call, handle_key(handle), forward_zeImageDestroy(call, handle));
  registry_remove_end(&images, image, handle, !result);
  return result;
}
