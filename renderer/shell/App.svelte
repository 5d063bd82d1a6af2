<script lang="ts">
  import { toBoxwoodError } from '../../core/base/errors.ts';
  import JobsDrawer from '../jobs/JobsDrawer.svelte';
  import RecipeDialog from '../jobs/RecipeDialog.svelte';
  import DatasetPage from '../pages/DatasetPage.svelte';
  import JobPage from '../pages/JobPage.svelte';
  import OperationForm from '../pages/OperationForm.svelte';
  import ToExportTab, { leadsToExportTab } from '../pages/ToExportTab.svelte';
  import FilePicker from '../picker/FilePicker.svelte';
  import ErrorNote from '../shared/ErrorNote.svelte';
  import Loading from '../shared/Loading.svelte';
  import Splitter from '../shared/Splitter.svelte';
  import { bridge, call } from '../state/bridge.ts';
  import { layers, layout } from '../state/layout.svelte.ts';
  import { link } from '../state/link.svelte.ts';
  import { navigation } from '../state/navigation.svelte.ts';
  import { picking } from '../state/picking.svelte.ts';
  import { untilSettled } from '../state/settled.ts';
  import { droppedPaths, hasFiles, isBrowser, isRemote } from '../state/system.ts';
  import { workbench } from '../state/workbench.svelte.ts';
  import WhileReading from '../views/sources/WhileReading.svelte';
  import Announcement from './Announcement.svelte';
  import { listCommands, menuEntries } from './commands.ts';
  import ConnectDialog from './ConnectDialog.svelte';
  import Connecting from './Connecting.svelte';
  import Home from './Home.svelte';
  import { pressKey, releaseKey, runCommand } from './keys.ts';
  import LinkBar from './LinkBar.svelte';
  import MenuBar from './MenuBar.svelte';
  import Palette from './Palette.svelte';
  import QueryNotes from './QueryNotes.svelte';
  import Shortcuts from './Shortcuts.svelte';
  import Sidebar from './Sidebar.svelte';
  import SshQuestion from './SshQuestion.svelte';

  const MOUSE_BACK = 3;
  const commands = $derived(listCommands());
  const route = $derived(navigation.route);
  const item = $derived(route.view === 'dataset' ? workbench.item(route.path) : undefined);
  const spec = $derived(route.view === 'form' ? workbench.spec(route.operation) : undefined);
  const job = $derived(route.view === 'job' ? workbench.job(route.id) : undefined);
  const menu = $derived(JSON.stringify(menuEntries(commands)));
  let dragging = $state(false);

  bridge.on('command', (id) => runCommand(commands.find((command) => command.id === id)));
  if (!isBrowser) $effect(() => void call('desktop.menu', { entries: JSON.parse(menu) }));
  $effect(() => {
    const name = isRemote ? `Boxwood on ${link.host}` : 'Boxwood';
    document.title = item ? `${item.name} – ${name}` : name;
  });
  void start();

  async function start(): Promise<void> {
    await workbench.start().catch((error) => workbench.report(error));
    if (isBrowser) return;
    await untilSettled();
    const failure = document.querySelector<HTMLElement>('[role=alert] [data-message]')?.dataset.message;
    await call('desktop.settled', { failure });
  }

  /** A form puts files into its fields instead. */
  const wouldOpen = (event: DragEvent): boolean =>
    hasFiles(event) && !(event.target as Element).closest('[data-takes-drops]');

  function ondragover(event: DragEvent): void {
    if (hasFiles(event)) event.preventDefault();
    dragging = wouldOpen(event);
  }

  function ondrop(event: DragEvent): void {
    // A view may have taken the drop, as a search takes a photo.
    const isToOpen = wouldOpen(event) && !event.defaultPrevented;
    dragging = false;
    if (!isToOpen) return;
    event.preventDefault();
    void droppedPaths(event).then((paths) => workbench.open(paths));
  }

  /** A browser acts on these buttons itself. */
  function onmouseup({ button }: MouseEvent): void {
    if (button >= MOUSE_BACK && !isBrowser) navigation.step(button === MOUSE_BACK ? -1 : 1);
  }
</script>

<svelte:window
  onkeydown={(event) => link.hasOpened && !picking.open && pressKey(event, commands)}
  onkeyup={releaseKey}
  onblur={releaseKey}
  onfocus={() => workbench.ready && workbench.findMissing()}
  {onmouseup}
  {ondragover}
  {ondrop}
  ondragleave={({ relatedTarget }) => (dragging &&= relatedTarget !== null)}
  onunhandledrejection={({ reason }) => workbench.report(reason)}
/>

{#if link.hasOpened}
  <div class="whole">
    {#if isBrowser}<MenuBar {commands} />{/if}
    {#if isRemote}<LinkBar />{/if}
    <div class="window">
      {#if layout.sidebar}<Sidebar /><Splitter
          label="Catalog width"
          pane="left"
          min={200}
          max={400}
          bind:size={layout.sidebarWidth}
        />{/if}
      <div class="column">
        <main class="column" tabindex="-1" data-pane>
          {#if workbench.problems.length > 0}
            <div class="problems">
              {#each workbench.problems as error (error)}
                <ErrorNote {error}>
                  <button onclick={() => (workbench.problems = workbench.problems.filter((other) => other !== error))}>
                    Dismiss
                  </button>
                </ErrorNote>
              {/each}
            </div>
          {/if}
          {#key navigation.visit}
            <svelte:boundary>
              {#if workbench.opening}
                <Loading label="Opening…" />
              {:else if route.view === 'dataset' && item}
                <!-- A job may make the dataset anew while it is in sight. -->
                {#key item.madeBy}
                  <WhileReading {item}>
                    <DatasetPage {item} startKey={route.key} only={route.only} tab={route.tab} />
                  </WhileReading>
                {/key}
              {:else if job}
                <JobPage {job} />
              {:else if route.view === 'form' && leadsToExportTab(route)}
                <ToExportTab dataset={String(route.input.dataset)} />
              {:else if route.view === 'form' && spec}
                <OperationForm {spec} {route} />
              {:else if workbench.ready}
                <Home />
              {:else if workbench.problems.length === 0}
                <Loading />
              {/if}
              {#snippet failed(error, reset)}
                <ErrorNote error={toBoxwoodError(error).toData()}><button onclick={reset}>Try again</button></ErrorNote>
              {/snippet}
            </svelte:boundary>
          {/key}
        </main>
        <QueryNotes />
        <JobsDrawer />
      </div>
    </div>
  </div>
{:else}<Connecting />{/if}
<Announcement />
{#if dragging}
  <div class="drop">
    {#if !isRemote}
      <h2>Drop to open</h2>
    {:else if document.querySelector('[data-takes-photo]')}
      <h2>Drop a photo to search with</h2>
    {:else}
      <h2>The data must be on {link.host}</h2>
    {/if}
  </div>
{/if}
{#if layers.palette}<Palette {commands} onclose={() => (layers.palette = false)} />{/if}
{#if layers.shortcuts}<Shortcuts {commands} onclose={() => (layers.shortcuts = false)} />{/if}
{#if layers.recipe}<RecipeDialog steps={layers.recipe} onclose={() => (layers.recipe = undefined)} />{/if}
{#if layers.connect}<ConnectDialog onclose={() => (layers.connect = false)} />{/if}
{#each picking.open ? [picking.open] : [] as open (open)}
  <FilePicker request={open.request} places={open.places} onend={(paths) => picking.end(paths)} />
{/each}
{#if link.status.question}{#key link.status.question.text}<SshQuestion {...link.status.question} />{/key}{/if}

<style>
  .whole {
    display: flex;
    flex-direction: column;
    height: 100vh;
  }
  .window {
    display: flex;
    flex: 1;
    min-height: 0;
  }
  .column {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-width: 0;
    min-height: 0;
  }
  .window > .column {
    min-width: calc(var(--least-centre) + var(--least-inspector));
  }
  main {
    outline: none;
  }
  .problems {
    flex: none;
    max-height: 40%;
    overflow: auto;
    border-bottom: 1px solid var(--line);
  }
  .drop {
    position: fixed;
    inset: 8px;
    display: grid;
    place-content: center;
    border: 2px dashed var(--accent);
    border-radius: var(--radius-floating);
    background: color-mix(in srgb, var(--selected) 90%, transparent);
    pointer-events: none;
  }
</style>
