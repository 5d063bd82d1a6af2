import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tarMembers } from '../../../core/formats/archives/tar.ts';
import { listZip, zipDataOffset } from '../../../core/formats/archives/zip.ts';
import { memorySource } from '../../../core/formats/bytes/byte-source.ts';
import { tempFolder } from '../../support/files.ts';
import { python } from '../../support/python.ts';

test("a zip lists what Python's zipfile lists, with a wrapped member count or bytes after its end", (context) => {
  const path = join(tempFolder(), 'many');
  const counts = python(context)(`
import io, struct, zipfile
whole = io.BytesIO()
with zipfile.ZipFile(whole, "w") as archive:
    for number in range(65540):
        archive.writestr(str(number), "member %d" % number)
whole = whole.getvalue()
end = bytearray(whole[-22:])
struct.pack_into("<HH", end, 8, 4, 4)
zips = {"zip64": whole, "wrapped": whole[:whole.rfind(b"PK\\x06\\x06")] + end, "padded": whole + bytes(100)}
result = {}
for name, content in zips.items():
    with open(${JSON.stringify(path)} + name, "wb") as file:
        file.write(content)
    result[name] = len(zipfile.ZipFile(io.BytesIO(content)).namelist())
`);
  expect(counts).toEqual({ zip64: 65540, wrapped: 65540, padded: 65540 });
  for (const name of Object.keys(counts)) {
    const source = memorySource(readFileSync(path + name));
    const entries = listZip(source);
    expect(entries).toHaveLength(65540);
    const last = entries[65539];
    expect([last.method, source.read(zipDataOffset(source, last), last.size).toString()]).toEqual([0, 'member 65539']);
  }
});

test.for(['GNU_FORMAT', 'PAX_FORMAT'])("a tar's members say where their bytes lie (%s)", async (format, context) => {
  const path = join(tempFolder(), 'photos.tar');
  const expected = python(context)(`
import io, tarfile
with tarfile.open(${JSON.stringify(path)}, "w", format=tarfile.${format}) as archive:
    for name, size in [("a.jpg", 700), ("long" * 60 + ".jpg", 3 << 20), ("empty", 0), ("é.jpg", 512)]:
        member = tarfile.TarInfo(name)
        member.size = size
        archive.addfile(member, io.BytesIO(bytes(size)))
result = [[member.name, member.offset_data, member.size] for member in tarfile.open(${JSON.stringify(path)})]
`);
  const found = [];
  for await (const { name, dataOffset, size } of tarMembers(path)) found.push([name, dataOffset, size]);
  expect(found).toEqual(expected);
});
