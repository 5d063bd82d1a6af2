<!-- @component What `check` found. Each problem leads to its records. -->
<script lang="ts">
  import { counted } from '../../../core/base/wording.ts';
  import type { CheckResult } from '../../../core/tools/checking/check.ts';
  import { runAndShow } from '../../jobs/job-actions.ts';
  import type { ResultProps } from '../../jobs/result-props.ts';
  import MiddleClip from '../../shared/MiddleClip.svelte';
  import Section from '../../shared/Section.svelte';
  import { workbench } from '../../state/workbench.svelte.ts';
  import ProblemRow from './ProblemRow.svelte';
  import Verdict from './Verdict.svelte';

  const { job, result }: ResultProps<CheckResult> = $props();

  const { errors, warnings, problems, checked, repaired } = $derived(result);
  const canRepair = $derived(!job.input.repair && problems.some(({ repairable }) => repairable));
</script>

<section class="stack report" aria-label="Findings">
  <div class="row verdicts">
    {#if errors > 0}<Verdict level="error" text={counted(errors, 'error')} />{/if}
    {#if warnings > 0}<Verdict level="warning" text={counted(warnings, 'warning')} />{/if}
    {#if problems.length === 0}<Verdict level="ok" text="No problems" />{/if}
    <span class="grow muted">in {counted(checked.length, 'dataset')}</span>
    <button onclick={() => runAndShow('check', { ...job.input, repair: false })}>Check again</button>
    {#if canRepair}
      <button
        class="primary"
        title="The old files are kept"
        onclick={() => runAndShow('check', { ...job.input, repair: true })}
      >
        Repair side files
      </button>
    {/if}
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
  {#each checked as { path, kind, count } (path)}
    {const own = $derived(problems.filter((problem) => problem.path === path))}
    <div class="stack">
      <div class="row">
        <button class="plain mono grow dataset" onclick={() => workbench.reopen(path)}>
          <MiddleClip text={path} tail={40} />
        </button>
        {#if count !== undefined}<span class="muted small">{counted(count, 'item')}</span>{/if}
        {#if own.length === 0}<Verdict level="ok" text="Sound" />{/if}
      </div>
      <ul class="stack">
        {#each own as problem, index (index)}<ProblemRow {problem} {kind} />{/each}
      </ul>
    </div>
  {/each}
</section>

<style>
  .report {
    gap: 16px;
  }
  .verdicts > :global(span:not(.grow)) {
    margin-right: 8px;
  }
  .verdicts > :global(span) {
    font-size: 15px;
  }
  .dataset {
    min-height: 24px;
    color: var(--accent);
  }
</style>
