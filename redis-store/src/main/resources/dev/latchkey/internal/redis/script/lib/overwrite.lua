-- The first half of put-all.lua, which says what the arguments and the reply are. A put that
-- replaces a live entry, while no change is being recorded and no near cache has it, changes only
-- that entry and the counter. If all do, the script ends here, before the libraries that follow are
-- set up. Otherwise it leaves the positions in ARGV of those that remain, and the entries among
-- them that are absent. It also leaves the entries that only wait for their copies to be recalled.
local reply, claims, remaining, absent, marked = {notes}, {claimOfArgument}, false, false, false
if #ARGV > 4 then
  for i = 3, #ARGV, 2 do
    claims[(i - 1) / 2] = 'c:' .. ARGV[i]
  end
  claims = call('HMGET', STATE, unpack(claims))
end

local function setUnclaimed(entry, value)
  if entry.kept or entry.deadline == NEVER then
    call('SET', entry.name, header(entry) .. value)
  else
    call('SET', entry.name, header(entry) .. value, 'PXAT',
        digits(entry.deadline / 1000 + BACKSTOP_DELAY))
  end
end

local _, onUpdate, fixed, ceiling, evictable = struct.unpack('>ddddd', ARGV[2])
local quiet = established and not state[5] and not reindex and max(counter, floor, pivot) < now
for i = 3, #ARGV, 2 do
  local at = (i - 1) / 2 * 3
  reply[at - 1], reply[at], reply[at + 1] = 0, 0, 0
  -- An entry of a later release must fail its own put only.
  local known, entry = pcall(readEntry, ARGV[i])
  if known and not claims[(i - 1) / 2] then
    local found, deadline = entry.version, entry.deadline
    local replaces = quiet and entry.kept == (evictable == 0) and found >= cleared and deadline > now
    if meetInvalidation then
      meetInvalidation(entry.key)
    end
    if replaces then
      rewrite(entry, max(counter + 1, now), onUpdate, fixed, ceiling)
    end
    -- A deadline that comes closer has to be scheduled.
    if replaces and entry.deadline >= deadline then
      if entry.near then
        remaining, marked = remaining or {}, marked or {}
        marked[#marked + 1], entry.argument = entry, i
      elseif entry.deadline == deadline then
        call('SET', entry.name, header(entry) .. ARGV[i + 1], 'KEEPTTL')
      else
        setUnclaimed(entry, ARGV[i + 1])
      end
      counter = entry.version
      reply[at - 1], reply[at], reply[at + 1] = counter, entry.deadline, found
    else
      remaining = remaining or {}
      remaining[#remaining + 1] = i
      if quiet and not found then
        absent = absent or {}
        absent[#absent + 1], entry.argument = entry, i
      end
    end
  end
end
if quiet and counter >= now then
  call('HSET', STATE, 'version', digits(counter))
end
if not remaining then
  return reply
end

