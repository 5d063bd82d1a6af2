// What the kit's packer and its program must agree on.

export const ADDON_NAMES = ['kernels', 'scan', 'gpu'] as const;

/**
 * NVIDIA's Vulkan driver needs these, which a machine without a desktop may lack. Each is loaded only if the machine
 * has none. They are in the order of loading.
 */
export const SPARE_LIBRARIES = [
  'libXau.so.6',
  'libXdmcp.so.6',
  'libxcb.so.1',
  'libX11.so.6',
  'libXext.so.6',
  'libGLdispatch.so.0',
  'libEGL.so.1',
];
