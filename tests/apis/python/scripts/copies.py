"""Two lines take turns at the same native call, too fast for each call to be unwound."""

from tinycl import allocate, upload

buffer = allocate(64)
for step in range(3000):
    upload(buffer, b"a" * 8)  # every step
    if step % 3:
        upload(buffer, b"b" * 16)  # two steps in three
