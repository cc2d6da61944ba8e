-- Returns a batch of the entries that have all of a list of tags, as scan.lua does, after the cursor
-- for the next batch (in ARGV[3]). It goes through those that have the rarest.
local guarded, listAt = struct.unpack('>d', ARGV[2])
local tags, rarest, fewest = {}, nil, NEVER
for tag in string.gmatch(string.sub(ARGV[2], listAt), '[^\254]+') do
  tags[#tags + 1] = tag
  local entries = call('ZLEXCOUNT', prefix .. 'tags', rangeOfTag(tag))
  if entries < fewest then
    rarest, fewest = tag, entries
  end
end

local function hasAllTags(key)
  for _, tag in ipairs(tags) do
    if #tags > 1 and not call('ZSCORE', prefix .. 'tags', 't' .. tag .. '\254' .. key) then
      return false
    end
  end
  return true
end

local entries, bytes = {}, 0
local cursor = walkTag(rarest, ARGV[3], guarded, function(entry)
  if isVisible(entry) and hasAllTags(entry.key) then
    local value = valueOf(entry)
    entries[#entries + 1] = {0, entry.key, entry.version, entry.deadline, value,
        entry.claim.token and 1 or 0}
    bytes = bytes + #entry.key + (value and #value or 0)
  end
  return bytes > BATCH_BYTES
end)
return {notes, cursor, entries}
