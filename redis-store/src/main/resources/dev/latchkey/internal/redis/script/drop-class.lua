-- Evicts a batch of the entries whose keys have a class with another fingerprint. The first call
-- outdates those fingerprints' loads, and fixes the version at which the walk ends. Returns that
-- version, or 0 once it is reached; and the fingerprints that have lapsed and have no entry left.
local to = struct.unpack('>d', ARGV[2])
local marker, fingerprint = classArgument()
local record = classRecord(marker)
local own = listFingerprint(record, fingerprint)
if to == 0 then
  to = nextVersion()
  for _, listing in pairs(record.fingerprints) do
    if listing ~= own then
      listing.outdated = to
    end
  end
end

-- Text that happens to have the marker's bytes matches too, which only costs an eviction.
local function hasOtherFingerprint(key)
  local _, ends = string.find(key, marker, 1, true)
  while ends and string.sub(key, ends + 1, ends + 8) == fingerprint do
    _, ends = string.find(key, marker, ends + 1, true)
  end
  return ends ~= nil
end

local function dropOrSpare(entry)
  local claim = entry.claim
  if claim.token then
    claim.spared, entry.changed = claim.spared or {}, true
    record.spared = record.spared + (claim.spared[marker] and 0 or 1)
    claim.spared[marker] = true
  elseif entry.version then
    evictPastHold(entry)
  end
end

-- Returns whether the batch is full.
local met = 0
local function visit(key)
  if hasOtherFingerprint(key) then
    local entry = open(key)
    dropOrSpare(entry)
    close(entry)
    met = met + 1
  end
  return met >= BATCH or recorded > BATCH_BYTES
end

-- The first walk takes the whole index, and later ones only what was created since.
own.scanned = walk(own.scanned, 4 * BATCH, visit)
local more = own.scanned < PLACES
if not more then
  local keys = call('ZRANGE', CONTESTED, '(' .. digits(own.walked), digits(to), 'BYSCORE',
      'LIMIT', 0, 8 * BATCH, 'WITHSCORES')
  more = #keys == 2 * 8 * BATCH
  for i = 1, #keys, 2 do
    own.walked = keys[i + 1] + 0
    if visit(keys[i]) then
      more = true
      break
    end
  end
end
saveClass(marker)

local lapsed = {}
for each, listing in pairs(record.fingerprints) do
  -- One that was in use after the walk began may have entries beyond its end.
  if listing ~= own and record.spared == 0 and hasLapsed(listing) and listing.ready < timeOf(to) then
    lapsed[#lapsed + 1] = each
  end
end
return {notes, more and to or 0, lapsed}
