-- The ways through the index: by places, by deadlines, and at random.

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

-- Expires a batch of entries, and returns whether there may be more. One that turns out to live
-- longer than was scheduled is scheduled again as it is closed.
local function expireDue()
  local left, due = BATCH, digits(now)
  local ids = call('ZRANGE', directories['d:'], '-inf', due, 'BYSCORE', 'LIMIT', 0, BATCH)
  for _, id in ipairs(ids) do
    local bucket = prefix .. 'd:' .. id
    for _, key in ipairs(call('ZRANGE', bucket, '-inf', due, 'BYSCORE', 'LIMIT', 0, left)) do
      if recorded > BATCH_BYTES then
        return true
      end
      call('ZREM', bucket, key)
      local entry = open(key)
      entry.expiryDue, left = nil, left - 1
      forgetIfVanished(entry)
      close(entry)
    end
    relist('d:', id)
    if left == 0 then
      return true
    end
  end
  -- Buckets that were merged on the way are listed under another number.
  return #ids > 0 and call('ZCOUNT', directories['d:'], '-inf', due) > 0
end

