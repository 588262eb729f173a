"""A pytest plug-in that runs Pillow's own tests on pelwave."""

import pelwave.pillow

pelwave.pillow.register()
