<!-- @component Opens a window on another machine's data. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import { toBoxwoodError, type ErrorData } from '../../core/base/errors.ts';
  import Dialog from '../shared/Dialog.svelte';
  import { call } from '../state/bridge.ts';
  import { link } from '../state/link.svelte.ts';

  interface Place {
    host: string;
    path: string;
    command: string;
  }

  const { onclose }: { onclose(): void } = $props();

  /** Not a setting, because a window on a server keeps its settings there. */
  const STORED_AS = 'hosts-v1';
  const RECENT_KEPT = 5;

  const id = $props.id();
  let recent = $state.raw<Place[]>(JSON.parse(localStorage.getItem(STORED_AS) ?? '[]'));
  /** In a window that could not connect, this mends its connection, and the new window takes its place. */
  const failed = link.hasOpened ? undefined : link.host;
  const before = untrack(() => recent).find(({ host }) => host === failed);
  let place = $state<Place>({ host: failed ?? '', path: '', command: '', ...before });
  let isUnfolded = $state(failed !== undefined);
  let error = $state.raw<ErrorData>();
  /** A second click would open a second window. */
  let isOpening = $state(false);
  let submitter: HTMLElement;

  function remember(places: Place[]): void {
    localStorage.setItem(STORED_AS, JSON.stringify((recent = places.slice(0, RECENT_KEPT))));
  }

  function fill(known: Place): void {
    [place, isUnfolded, error] = [{ ...known }, known.command !== '', undefined];
    submitter.focus();
  }

  async function onsubmit(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    const [host, path, command] = [place.host.trim(), place.path.trim(), place.command.trim()];
    isOpening = true;
    try {
      await call('desktop.connect', { host, path: path || undefined, command: command || undefined });
      remember([{ host, path, command }, ...recent.filter((other) => other.host !== host)]);
      if (failed === undefined) onclose();
      else window.close();
    } catch (thrown) {
      error = toBoxwoodError(thrown).toData();
      isOpening = false;
    }
  }
</script>

<Dialog label="Connect over SSH" width={520} holdsInput {onclose}>
  <h2>Connect over SSH</h2>
  <p class="muted">Opens a window on a server's data. Boxwood must be installed there.</p>
  <form class="stack" {onsubmit} oninput={() => (error = undefined)}>
    <div class="field">
      <label for="{id}-host">Host</label>
      <input
        id="{id}-host"
        placeholder="user@server, or a name from ~/.ssh/config"
        spellcheck="false"
        aria-invalid={error !== undefined}
        bind:value={place.host}
      />
      {#if error}<p class="small problem" role="alert">
          {error.reason}<br /><span class="muted">{error.hint}</span>
        </p>{/if}
    </div>
    <div class="field">
      <label for="{id}-path">Path to open</label>
      <input id="{id}-path" placeholder="Optional" spellcheck="false" bind:value={place.path} />
    </div>
    <details bind:open={isUnfolded}>
      <summary>More options</summary>
      <div class="field">
        <label for="{id}-command">Command</label>
        <input id="{id}-command" placeholder="boxwood" spellcheck="false" bind:value={place.command} />
        <p class="muted small">How Boxwood is started there, such as ~/boxwood/bin/boxwood.js.</p>
      </div>
    </details>
    {#if recent.length > 0}
      <h3>Recent</h3>
      <ul>
        {#each recent as known (known.host)}
          <li class="row">
            <button type="button" class="plain row grow" onclick={() => fill(known)}>
              <span class="clip">{known.host}</span><span class="clip grow muted small">{known.path}</span>
            </button>
            <button
              type="button"
              class="quiet small"
              aria-label="Forget {known.host}"
              onclick={() => remember(recent.filter((other) => other !== known))}
            >
              Forget
            </button>
          </li>
        {/each}
      </ul>
    {/if}
    <div class="row foot">
      <button type="button" onclick={onclose}>Cancel</button>
      <button class="primary" disabled={isOpening} bind:this={submitter}>Connect</button>
    </div>
  </form>
</Dialog>

<style>
  .field {
    display: grid;
    gap: 4px;
  }
  label {
    font-weight: 600;
  }
  .problem {
    color: var(--danger);
    overflow-wrap: anywhere;
  }
  h3 {
    margin-top: 8px;
  }
  ul {
    margin: -4px -8px 0;
  }
  li > .plain {
    flex: 1;
    height: var(--control-height);
    padding: 0 8px;
  }
  li > .plain:hover {
    background: var(--hover);
  }
  .foot {
    justify-content: end;
    margin-top: 8px;
  }
</style>
