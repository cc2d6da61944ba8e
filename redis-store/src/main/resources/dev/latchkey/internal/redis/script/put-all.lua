-- Some puts with the same expiry, and with no condition, token, watch or key class. Their keys and
-- values alternate from ARGV[3] on. Returns for each its version, its deadline and the version that
-- it replaced, or three times 0 if it has to be sent alone, since its key is claimed.
--
-- This does those that lib/overwrite.lua has left. Keys that are absent are created together,
-- unless they have to start the index or help with expiry.
if marked then
  for _, entry in ipairs(marked) do
    recallCopies(entry)
    setUnclaimed(entry, ARGV[entry.argument + 1])
  end
  if #remaining == 0 then
    return reply
  end
end

local write = readWrite()
write.classes = {}

if absent and write.onCreate > 0 and sweepDue + SWEEP_LAG >= now and loadIndex() > 0 then
  for _, entry in ipairs(absent) do
    counter, entry.kept = max(counter + 1, now), not write.evictable
    rewrite(entry, counter, write.onCreate, write.fixed, write.ceiling)
  end
  call('HSET', STATE, 'version', digits(counter))
  local deadline, newest, checks = absent[1].deadline, nil, 0
  local created = addAllToIndex(absent, not write.evictable, deadline)
  for _, entry in ipairs(absent) do
    if entry.listed then
      local at = (entry.argument - 1) / 2 * 3
      setUnclaimed(entry, ARGV[entry.argument + 1])
      reply[at - 1], reply[at], newest = entry.version, deadline, entry.key
      checks = checks + (paysForTidying(newest) and 1 or 0)
    end
  end
  sweepBy(deadline)
  -- Each creation may take one turn at eviction, as it would alone.
  while created > 0 and write.limit < NEVER and enforce(write.limit, newest) do
    created = created - 1
  end
  for turn = 1, checks do
    forgetSomeVanished(turn)
  end
end

for _, i in ipairs(remaining) do
  local at = (i - 1) / 2 * 3
  if reply[at - 1] == 0 then
    write.value = ARGV[i + 1]
    local done = apply(open(ARGV[i], --[[unclaimed]] true), write)
    reply[at - 1], reply[at], reply[at + 1] = done[3], done[4], done[5]
  end
end
return reply
