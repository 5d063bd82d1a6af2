<!-- @component What `check` found. Each problem leads to its records. Its children say when, and of what. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import { counted } from '../../../core/base/wording.ts';
  import type { CheckResult } from '../../../core/tools/checking/check.ts';
  import Confirm from '../../shared/Confirm.svelte';
  import Section from '../../shared/Section.svelte';
  import { workbench } from '../../state/workbench.svelte.ts';
  import { nameOf } from './names.ts';
  import ProblemRow from './ProblemRow.svelte';
  import Verdict from './Verdict.svelte';

  interface Props {
    result: CheckResult;
    /** The codes of problems that the page shows in another way, and whether it has any. */
    except?: string[];
    hasOthers?: boolean;
    isBusy?: boolean;
    /** Absent where the page's header offers that. */
    oncheck?(): void;
    /** It is given the DBs that need it, once the user has agreed. */
    onrepair?(paths: string[]): unknown;
    children?: Snippet;
  }
  const { result, except = [], hasOthers = false, isBusy = false, oncheck, onrepair, children }: Props = $props();

  const NOUNS: Record<string, string | undefined> = { dataset: 'sample', 'image-db': 'image', 'text-db': 'text' };
  const { checked, repaired } = $derived(result);
  const problems = $derived(result.problems.filter(({ code }) => !except.includes(code)));
  const errors = $derived(problems.filter(({ severity }) => severity === 'error').length);
  const broken = $derived([...new Set(problems.filter(({ repairable }) => repairable).map(({ path }) => path))]);
  const hasProblems = (path: string): boolean => result.problems.some((problem) => problem.path === path);
  let isAsking = $state(false);
</script>

<section class="stack report" aria-label="Findings">
  <div>
    <div class="row verdicts">
      {#if errors > 0}<Verdict level="error" text={counted(errors, 'error')} />{/if}
      {#if problems.length > errors}<Verdict level="warning" text={counted(problems.length - errors, 'warning')} />{/if}
      {#if problems.length === 0}<Verdict level="ok" text={hasOthers ? 'No other problems' : 'No problems'} />{/if}
      <span class="grow"></span>
      {#if oncheck}<button onclick={oncheck}>Check again</button>{/if}
      {#if onrepair && broken.length > 0}
        <button class={{ primary: oncheck }} disabled={isBusy} onclick={() => (isAsking = true)}>Repair…</button>
      {/if}
    </div>
    {#if children}<p class="muted small">{@render children()}</p>{/if}
  </div>
  {#if repaired.length > 0}
    <Section title="Repaired">
      {#each repaired as { path, backup }, index (index)}
        <p class="mono">
          {path}{#if backup}<span class="muted">, the old one is {backup.split('/').at(-1)}</span>{/if}
        </p>
      {/each}
    </Section>
  {/if}
  {#each checked as { path, kind = '', count } (path)}
    {const own = $derived(problems.filter((problem) => problem.path === path))}
    {const noun = $derived(NOUNS[kind])}
    <div class="stack">
      <div class="row">
        <span class="muted small kind">{workbench.item(path)?.title ?? ''}</span>
        <button class="plain clip dataset" title={path} onclick={() => workbench.reopen(path)}>{nameOf(path)}</button>
        <span class="muted small grow">
          {#if count !== undefined && noun}{counted(count, noun)}{/if}
        </span>
        {#if !hasProblems(path)}<Verdict level="ok" text="Sound" />{/if}
      </div>
      {#if own.length > 0}
        <ul class="stack">
          {#each own as problem, index (index)}<ProblemRow {problem} {kind} />{/each}
        </ul>
      {/if}
    </div>
  {/each}
</section>
{#if isAsking}
  <Confirm
    title="Repair {broken.map(nameOf).join(' and ')}?"
    action="Repair"
    onconfirm={() => onrepair?.(broken)}
    onclose={() => (isAsking = false)}
  >
    The lists beside the records, such as their lengths and keys, are rebuilt from the records. The old files are kept
    next to the new ones, and no record changes.
  </Confirm>
{/if}

<style>
  .report {
    gap: 12px;
  }
  .verdicts {
    flex-wrap: wrap;
  }
  .verdicts > :global(span:not(.grow)) {
    margin-right: 8px;
    font-size: 15px;
  }
  .kind {
    min-width: 72px;
    white-space: nowrap;
  }
  button.dataset {
    flex: 0 1 auto;
    min-height: 24px;
    color: var(--accent);
    white-space: nowrap;
  }
  .grow {
    min-width: max-content;
  }
</style>
