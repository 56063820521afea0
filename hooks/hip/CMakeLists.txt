add_hooks(HEADER vendor.h LIBRARIES hip hiprtc roctx)
