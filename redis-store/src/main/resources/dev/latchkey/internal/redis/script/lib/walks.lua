-- The way through the index, by places, and what a pass of removals does to each key.

-- Visits up to 'limit' keys from a place on, with their places and versions at creation, until the
-- visitor says that it has had enough. Returns the place to go on from, or PLACES at the end. A key
-- keeps its place, so a walk meets it once.
local function walk(from, limit, visit)
  local enough = false
  while from < PLACES and limit > 0 and not enough do
    local id, ends = bucketAt(from)
    audit(id)
    local members, ahead = call('ZRANGE', prefix .. 'b:' .. id, '0', '-1', 'WITHSCORES'), {}
    for i = 1, #members, 2 do
      local place = placeOf(members[i])
      if place >= from and place < ends then
        ahead[#ahead + 1] = {place, members[i], math.abs(members[i + 1])}
      end
    end
    table.sort(ahead, function(a, b) return a[1] < b[1] end)
    for i, each in ipairs(ahead) do
      if (enough or limit <= 0) and each[1] > ahead[i - 1][1] then
        return each[1]
      end
      enough, limit = visit(each[2], each[1], each[3]), limit - 1
    end
    from, limit = ends, limit - (#ahead == 0 and 1 or 0)
  end
  return from
end

-- Does as a RemovalPass says. Returns 'removed', 'left' if the key is left to the caller, or nothing.
local function removeOrLeave(entry, leaveEntries, breaksLocks, owner)
  local hold, present = entry.claim.hold, isVisible(entry)
  local refused = entry.claim.token and not breaksLocks
  local verdict = hold and verdictOn(hold, INTENT_REMOVE, hold.owner == owner)
  if present and (refused or leaveEntries) or verdict == WAITS and not refused then
    return 'left'
  end
  if verdict == CANCELS then
    cancelHold(entry)
  end
  if not refused then
    endLock(entry)
  end
  if present then
    remove(entry, REMOVED)
    return 'removed'
  end
end

