# shellcheck shell=bash
# PyTorch's CUDA wheels, the newest and an old one. NVIDIA's libraries stay out: the wheels' DT_RPATH
# would prefer them to the stand-ins. Reports tell installed code by the folder's name.
need_wheels pytorch-new/site-packages --no-deps --no-compile torch==2.16.0 triton==3.9.0
need_wheels pytorch-old/site-packages --no-deps --no-compile torch==2.4.1 triton==3.0.0
need_wheels pytorch-imports/site-packages --no-compile filelock fsspec jinja2 networkx \
  numpy==2.4.6 setuptools sympy==1.14.0 typing-extensions transformers==5.27.1
# The headers of CUDA 12, for the old one's stand-ins.
need_wheels cudart-12 --no-deps nvidia-cuda-runtime-cu12==12.9.79
