<!-- @component Labels and values. -->
<script lang="ts">
  import { plain } from '../state/wording.ts';
  import { arePathsFolded, holdsPath } from './folded-paths.ts';

  interface Props {
    facts: readonly (readonly [string, string])[];
    /** Each value goes under its label, for long values in a narrow pane. */
    stacked?: boolean;
    /** The labels of those that the page shows in another way. */
    except?: string[];
    hidesPaths?: boolean;
  }
  const { facts, stacked = false, except = [], hidesPaths = arePathsFolded() }: Props = $props();

  /** Other facts may quote the user's data. */
  const ADVISING = ['Problem', 'Confidences', 'Read as'];
</script>

<dl class={['small', { stacked }]}>
  {#each facts.filter((fact) => !except.includes(fact[0]) && !(hidesPaths && holdsPath(fact))) as [label, value], index (index)}
    <dt class="muted">{label}</dt>
    <dd>{ADVISING.includes(label) ? plain(value) : value}</dd>
  {/each}
</dl>

<style>
  dl {
    display: grid;
    grid-template-columns: fit-content(40%) minmax(0, 1fr);
    gap: 8px 16px;
  }
  dd {
    overflow-wrap: anywhere;
    white-space: pre-line;
  }
  @container inspector (width < 240px) {
    dl {
      display: block;
    }
    dd {
      margin-bottom: 8px;
    }
  }
  .stacked {
    display: block;
  }
  .stacked dd {
    margin-bottom: 8px;
  }
</style>
