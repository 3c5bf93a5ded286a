// The network of a container or of an image's build.

/** As the daemon names it. Undefined for its default network. */
export type NetworkMode = 'none' | 'host' | undefined;

/** The gateway is on this machine's loopback, which only the host's own network reaches. */
export function networkMode(network: boolean, usesGateway: boolean): NetworkMode {
  if (!network) return 'none';
  return usesGateway ? 'host' : undefined;
}
