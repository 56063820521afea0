"""Unmodified programs whose counts are known from another tracer, the OpenCL Intercept Layer."""

import shlex

from harness import CACHE

OCLGRIND = {"OCL_ICD_VENDORS": "/usr/lib/oclgrind/liboclgrind-rt-icd.so"}
POCL_7 = {"OCL_ICD_VENDORS": str(CACHE / "pocl-7/lib/libpocl.so.2")}

CLPEAK = ["clpeak", "--kernel-latency"]
HASHCAT = shlex.split(
    "hashcat -m 0 -a 3 -O -D 1 --force --quiet --potfile-disable --restore-disable"
    " --logfile-disable --hwmon-disable -n 64 -u 26 -T 1 00000000000000000000000000000001 ?l?l?l?l"
)
FFMPEG = shlex.split(
    "ffmpeg -v error -nostdin -init_hw_device opencl=o:0.0 -filter_hw_device o"
    " -f lavfi -i testsrc=s=320x240:r=25:d=1"
    " -vf format=yuv420p,hwupload,avgblur_opencl=3,hwdownload,format=yuv420p -f md5 -"
)
