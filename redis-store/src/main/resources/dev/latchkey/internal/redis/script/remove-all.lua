-- One batch of removeAll. Returns how many entries it removed, the keys that it leaves to the
-- caller, and the cursor for the next batch (in ARGV[3]), or nothing at the end.
--
-- The claims on absent keys come first and the index last. A hold that ends before the pass meets
-- it has then put its entry into the index before the pass fixes where the index ends.
local leaveEntries, breaksLocks, owner = struct.unpack('>ddd', ARGV[2])
local set, cursor, to = string.match(ARGV[3], '(%a+) (%d+) (%d+)')
if not set then
  set, cursor, to, emptied = 'holds', '0', '0', nextVersion()
  call('HSET', STATE, 'emptied', digits(emptied))
end
local removed, left, leftBytes, met = 0, {}, 0, {}

local function visit(entry)
  local version = entry.foreign and 0 or entry.version
  local fate = removeOrLeave(entry, leaveEntries == 1, breaksLocks == 1, owner)
  if fate == 'left' then
    left[#left + 1], leftBytes = entry.key, leftBytes + #entry.key
  elseif fate == 'removed' then
    -- 'emptied' outdates the watches from before the pass, so only a newer entry needs a stamp.
    stamp(entry.key, version)
    removed = removed + 1
  end
end

local function batch(more)
  return {notes, removed, left, more and set .. ' ' .. cursor .. ' ' .. to}
end

while set ~= 'index' do
  local page = call('ZSCAN', prefix .. set, cursor, 'COUNT', BATCH)
  for i = 1, #page[2], 2 do
    local entry = open(page[2][i])
    if not entry.version and not met[entry.key] then
      met[entry.key] = true
      visit(entry)
    end
    close(entry)
  end
  cursor = page[1]
  if cursor ~= '0' then
    return batch(true)
  end
  set = set == 'holds' and breaksLocks == 1 and 'locks' or 'index'
end

to = to == '0' and digits(max(counter, now)) or to
local reached = walk(cursor + 0, BATCH, function(key, _, created)
  if created <= to + 0 then
    local entry = open(key)
    if #key > LARGEST_KEY then
      discard(entry) -- Another program wrote it, and it is too large to send to a client.
    elseif entry.version then
      visit(entry)
    end
    forgetIfVanished(entry)
    close(entry)
  end
  return recorded + leftBytes > BATCH_BYTES
end)
cursor = digits(reached)
return batch(reached < PLACES)
