/** A prefix that runs a command after `script`, in a mount namespace that ends with it. */
export const afterMounting = (script) => [
  ...['unshare', '--mount', 'sh', '-ec'],
  `${script}; exec "$@"`,
  'sh',
];
