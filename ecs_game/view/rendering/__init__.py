"""From a world to pixels: the camera, a frame, and the OpenGL that draws it."""
