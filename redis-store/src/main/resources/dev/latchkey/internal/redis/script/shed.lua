-- Frees about as many bytes as are wanted, within one batch. Returns estimates of how many it freed,
-- and of how many more the partition could give up.
--
-- Changes and stamps go first, as far as they are out of proportion to the entries.
local wanted = struct.unpack('>d', ARGV[2])
local CHANGES = prefix .. 'changes'

-- What Redis 7 spends on the tables and headers around the bytes that we can measure.
local ENTRY_OVERHEAD, STAMP_BYTES, EVENT_OVERHEAD, MEMBER_OVERHEAD = 120, 110, 20, 110

local function weighTags(key)
  local list = tagListOf(key)
  local _, tags = string.gsub(list, '[\253\254]', '')
  return tags > 0 and 2 * #list + (tags + 1) * (#key + MEMBER_OVERHEAD) or 0
end

local function weigh(key)
  local length = redis.pcall('STRLEN', prefix .. 'e:' .. key)
  return (tonumber(length) or 0) + #prefix + 2 * #key + ENTRY_OVERHEAD
      + (tagged and weighTags(key) or 0)
end

-- Returns the bytes of all entries, and of the evictable ones, by a sample.
local function weighEntries()
  local sampled, all, evictable = 0, 0, 0
  for i = 1, loadIndex() > 0 and 4 or 0 do
    local bucket = prefix .. 'b:' .. digits(buckets + (now + i) % buckets)
    local members = call('ZRANDMEMBER', bucket, 8, 'WITHSCORES')
    for j = 1, #members, 2 do
      local weight = weigh(members[j])
      sampled, all = sampled + 1, all + weight
      evictable = evictable + (members[j + 1] + 0 > 0 and weight or 0)
    end
  end
  return all * size / max(1, sampled), evictable * size / max(1, sampled)
end

-- Returns how many changes are retained, and the bytes of one, by the oldest.
local function weighChanges()
  local length, bytes = last and tonumber(redis.pcall('XLEN', CHANGES)) or 0, 0
  local oldest = length > 0 and call('XRANGE', CHANGES, '-', '+', 'COUNT', 4) or {}
  for _, item in ipairs(oldest) do
    bytes = bytes + #item[2][2] / #oldest
  end
  return length, bytes + EVENT_OVERHEAD
end

local all, evictable = weighEntries()
local changes, changeBytes = weighChanges()
local stamps = call('ZCARD', STAMPS)
local freed = 0

-- Returns how many of some items must go to free what is wanted, and leave what is allowed.
local function surplus(items, bytesEach, allowed)
  local number = math.ceil(min(wanted - freed, items * bytesEach - allowed) / bytesEach)
  number = max(0, min(number, items, 8 * BATCH))
  freed = freed + number * bytesEach
  return number
end

local trimmed = surplus(changes, changeBytes, all / 2)
if trimmed > 0 then
  call('XTRIM', CHANGES, 'MAXLEN', digits(changes - trimmed))
end
local forgotten = surplus(stamps, STAMP_BYTES, all / 8)
if forgotten > 0 then
  forgetOldestStamps(forgotten)
end

local tagStampBytes = call('ZCARD', prefix .. 'removals') * STAMP_BYTES
if freed < wanted and tagStampBytes > all / 8 then
  freed = freed + tagStampBytes
  call('UNLINK', prefix .. 'removals')
end

-- Recording the old value would only move it to the stream.
local more = evictOldest(function() return freed < wanted end, function(entry)
  freed = freed + weigh(entry.key) - STAMP_BYTES
  evict(entry, --[[withoutValue]] true)
end)
local exhausted = freed < wanted and not more and max(trimmed, forgotten) < 8 * BATCH
local left = evictable + changes * changeBytes + stamps * STAMP_BYTES - freed
return {notes, freed, exhausted and 0 or max(1, left)}
