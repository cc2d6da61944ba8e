-- Returns a batch of the entries from a place on, and the place after them. It leaves out those
-- created after the version 'to', which the first call chooses.
local from, to = struct.unpack('>dd', ARGV[2])
to = to == 0 and max(counter, now) or to
local entries, bytes = {}, 0
local reached = walk(from, BATCH, function(key, place, created)
  local entry = open(key)
  if isVisible(entry) and created <= to and #key <= LARGEST_KEY then
    local value = valueOf(entry)
    entries[#entries + 1] = {place, key, entry.version, entry.deadline, value,
        entry.claim.token and 1 or 0}
    bytes = bytes + #key + (value and #value or 0)
  end
  forgetIfVanished(entry)
  close(entry)
  return bytes > BATCH_BYTES
end)
return {notes, reached, to, now, entries}
