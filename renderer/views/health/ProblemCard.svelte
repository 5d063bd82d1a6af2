<!-- @component One thing that is wrong, with its remedies. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { Severity } from '../../../core/tools/checking/problems.ts';
  import Verdict from './Verdict.svelte';

  interface Props {
    severity: Severity;
    title: string;
    actions: Snippet;
    children: Snippet;
  }
  const { severity, title, actions, children }: Props = $props();
</script>

<li class={['stack', severity]}>
  <div class="row head">
    <Verdict level={severity} text={severity === 'error' ? 'Error' : 'Warning'} />
    <strong>{title}</strong>
    <div class="row actions">{@render actions()}</div>
  </div>
  {@render children()}
</li>

<style>
  li {
    gap: 4px;
    padding: 8px 12px 12px;
    border-left: 2px solid var(--warn);
    background: var(--panel);
  }
  .error {
    border-color: var(--danger);
  }
  .head {
    flex-wrap: wrap;
    gap: 4px 8px;
    min-height: var(--control-height);
  }
  strong {
    flex: 1 1 220px;
    overflow-wrap: anywhere;
  }
  .actions {
    flex-wrap: wrap;
    margin-left: auto;
  }
</style>
