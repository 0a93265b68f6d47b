"""This release, and its light edition, which has everything but the means to build a site."""

VERSION = "0.2.0"
LIGHT_NAME = "active_inference_cookbook_light"
LIGHT_WHEEL = f"install/{LIGHT_NAME}-{VERSION}-py3-none-any.whl"  # its address within a site
# A build cannot know where it will be served. A page puts its own address here, as a file is saved.
SITE = "<address of the site>/"
