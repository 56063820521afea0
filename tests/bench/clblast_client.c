// Multiplies matrices with CLBlast.
#include "tests/apis/opencl/rig.h"

#include <clblast_c.h>

enum { SIDE = 256, ROUNDS = 200 };

int main(void) {
  static float values[SIDE * SIDE];
  struct rig rig = rig_open();
  cl_mem factor = rig_buffer(&rig, sizeof values), product = rig_buffer(&rig, sizeof values);
  OK(clEnqueueWriteBuffer(rig.queue, factor, CL_FALSE, 0, sizeof values, values, 0, NULL, NULL));
  for (int round = 0; round < ROUNDS; round++)
    OK(CLBlastSgemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, SIDE, SIDE, SIDE,
                    1, factor, 0, SIDE, factor, 0, SIDE, 0, product, 0, SIDE, &rig.queue, NULL));
  OK(clEnqueueReadBuffer(rig.queue, product, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL));
  OK(clReleaseMemObject(factor));
  OK(clReleaseMemObject(product));
}
