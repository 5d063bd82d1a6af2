<!-- @component What is wrong with a form, or with one of its fields. -->
<script lang="ts">
  import { NEVER_SKIPPED } from '../../core/base/bad-items.ts';
  import type { FieldProblem } from '../../core/operations/forms/check-input.ts';
  import { plainParts } from '../state/wording.ts';
  import type { Form } from './form.svelte.ts';

  const { form, problem, id }: { form: Form; problem: FieldProblem; id?: string } = $props();

  const { error, field } = $derived(problem);
  const { reason, where, hint } = $derived(plainParts(error, form.spec.name));
  /** Beside its field, a problem need not repeat the field's one path. */
  const isPlaceKnown = $derived(!error.place.key && String(form.input[field ?? '']) === error.place.path);
  const canSkip = $derived(error.place.key && form.input.skipBad === false && !NEVER_SKIPPED.includes(error.code));
</script>

<p {id} class="small" data-problem>
  <span class="reason">✕ {reason}{where && !isPlaceKnown ? ` (${where})` : ''}</span>
  {#if hint}<span class="muted">{hint}</span>{/if}
  {#if canSkip}<button type="button" class="quiet" onclick={() => form.set({ skipBad: true })}>
      Skip such items
    </button>{/if}
</p>

<style>
  p {
    overflow-wrap: anywhere;
  }
  .reason {
    color: var(--danger);
  }
  span {
    display: block;
  }
  button {
    margin-left: -8px;
  }
</style>
