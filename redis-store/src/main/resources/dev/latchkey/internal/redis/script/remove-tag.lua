-- One batch of a removal by tag, which the first one stamps. The tag follows the numbers, and the
-- cursor is in ARGV[3]. Returns what remove-all.lua does, and whether the cache is not evictable.
--
-- A caller that does not have the cache open cannot wait or be refused, so a claimed entry goes when
-- its claim ends. A removal that the server missed may be late, and so hit newer entries: it evicts.
local guarded, remover, breaksLocks, owner, tagAt = struct.unpack('>dddd', ARGV[2])
local tag = string.sub(ARGV[2], tagAt)
local isOpen = remover == REMOVER_OPEN or remover == REMOVER_WITH_WRITER
local kept = not isOpen and call('HEXISTS', STATE, 'kept') or 0
if remover == REMOVER_LATE and kept == 1 then
  return {notes, 0, {}, '', kept}
elseif ARGV[3] == '' and established then
  stampTag(tag, (nextVersion()))
end

local removed, left, leftBytes = 0, {}, 0
local cursor = walkTag(tag, ARGV[3], guarded, function(entry)
  local fate = remover == REMOVER_LATE and 'left'
      or removeOrLeave(entry, remover == REMOVER_WITH_WRITER, breaksLocks == 1, owner)
  if fate == 'left' and isOpen then
    left[#left + 1], leftBytes = entry.key, leftBytes + #entry.key
  elseif fate == 'left' then
    outdate(entry)
    stamp(entry.key, (nextVersion()))
  elseif fate == 'removed' then
    stamp(entry.key, counter)
    removed = removed + 1
  end
  return recorded + leftBytes > BATCH_BYTES
end)
return {notes, removed, left, cursor, kept}
