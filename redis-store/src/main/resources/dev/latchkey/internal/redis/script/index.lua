-- Mends an index of which the server may have evicted a part. ARGV[3] is what follows the prefix in
-- one of the partition's Redis keys: an entry is put back, and a bucket that is left over goes.
-- An entry whose tags are lost goes too, if it may: no removal by tag would find it.
local kind, rest = string.sub(ARGV[3], 1, 2), string.sub(ARGV[3], 3)
if kind == 'e:' then
  local entry = readEntry(rest)
  local listed = loadIndex() > 0 and call('ZSCORE', prefix .. 'b:' .. bucketOf(rest), rest)
  if entry.version and not listed then
    local _, version = nextVersion()
    addToIndex(rest, version, entry.kept)
    if entry.deadline < NEVER then
      schedule(rest, entry.deadline)
    end
  end
  if entry.tagged and not entry.kept and tagListOf(rest) == '' then
    entry = open(rest)
    outdate(entry)
    close(entry)
  end
elseif directories[kind] and tonumber(rest) then
  if loadIndex() == 0 or rest + 0 < buckets or rest + 0 >= 2 * buckets then
    call('UNLINK', prefix .. ARGV[3])
  end
  relist(kind, rest)
end
return {notes}
