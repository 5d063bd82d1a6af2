export interface Check {
  name: string;
  /** A warning is something slower or missing that Boxwood works without. */
  status: 'ok' | 'warning' | 'error';
  detail: string;
  remedy?: string;
}
