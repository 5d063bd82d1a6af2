/** The flags that name a variant. */
export interface VariantChoice {
  confTh?: number;
  minBb?: number;
  maxBb?: number;
  numBb?: number;
  keepAll?: boolean;
  compress?: boolean;
}
