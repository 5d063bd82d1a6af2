<!-- @component The datasets, DBs and other things that a package holds. -->
<script lang="ts">
  import { formatBytes } from '../../../core/base/wording.ts';
  import type { PackageDescription } from '../../../core/tools/manifests/describe.ts';
  import { amountOf } from '../../../core/workbench/listing.ts';

  const { description, onopen }: { description: PackageDescription; onopen(name: string): void } = $props();

  const TITLES: Record<string, string | undefined> = {
    'image-db': 'Image DB',
    'text-db': 'Text DB',
    records: 'TFRecords',
  };

  const rows = $derived(
    description.datasets.map(({ path, kind, count }) => {
      const files = description.files.filter((file) => file.path === path || file.path.startsWith(`${path}/`));
      const title = TITLES[kind] ?? kind.replace(/^./, (first) => first.toUpperCase());
      const bytes = files.reduce((sum, file) => sum + file.bytes, 0);
      return { path, title, holds: amountOf({ kind, count }), bytes };
    }),
  );
</script>

<div class="page">
  <table aria-label="Contents">
    <thead>
      <tr class="muted">
        <th>Name</th><th>Kind</th><th class="number">Holds</th><th class="number">Size</th><td></td>
      </tr>
    </thead>
    <tbody>
      {#each rows as { path, title, holds, bytes }, index (index)}
        <tr>
          <th scope="row" class="name">{path}</th>
          <td>{title}</td>
          <td class="number">{holds}</td>
          <td class="number">{formatBytes(bytes)}</td>
          <td class="number">
            <button class="quiet" aria-label="Open {path}" onclick={() => onopen(path)}>Open</button>
          </td>
        </tr>
      {/each}
    </tbody>
  </table>
</div>

<style>
  th,
  td {
    vertical-align: middle;
    white-space: nowrap;
  }
  .name {
    overflow-wrap: anywhere;
    white-space: normal;
  }
</style>
