-- A partition's tags are one sorted set, in the order of its members' bytes:
--
--   k LENGTH KEY LIST  an entry's tags, kept outside it so that they outlast Redis's own expiry of it
--   t TAG \254 KEY     one for each of them, so that a tag's keys are a range
--   c                  the set is known to be complete. See mend-tags.lua.
--
-- Being one Redis key, it takes no key for each tag, and a server that evicts it leaves no part that
-- could be taken for the whole. In a list, a tag that was given follows \254, and one that was derived
-- follows \253. Those come last. UTF-8 has neither byte, and no \255.
local function tagListOf(key)
  local start = struct.pack('>c1I4c0', 'k', #key, key)
  local member = call('ZRANGE', prefix .. 'tags', '[' .. start, '(' .. start .. '\255', 'BYLEX')[1]
  return member and string.sub(member, #start + 1) or '', start
end

-- Returns the list that a put leaves its entry with. Its 'tags' are empty to keep all, or else a
-- list after '=' to replace all, or after '+' to keep those that were given. Returns nothing if the
-- tags to keep are lost: the entry then stays as mend-tags.lua looks for it.
local function tagListAfter(entry, tags)
  local keeps = entry.tagged and string.sub(tags, 1, 1) ~= '='
  local old = keeps and tagListOf(entry.key) or ''
  if keeps and old == '' then
    return nil
  end
  return tags == '' and old or string.match(old, '^[^\253]*') .. string.sub(tags, 2)
end

local function setTagList(key, list)
  local old, start = tagListOf(key)
  if old ~= list and old ~= '' then
    local members = {start .. old}
    for tag in string.gmatch(old, '[^\253\254]+') do
      members[#members + 1] = 't' .. tag .. '\254' .. key
    end
    call('ZREM', prefix .. 'tags', unpack(members))
  end
  if old ~= list and list ~= '' then
    local scored = {'0', start .. list}
    for tag in string.gmatch(list, '[^\253\254]+') do
      scored[#scored + 1], scored[#scored + 2] = '0', 't' .. tag .. '\254' .. key
    end
    call('ZADD', prefix .. 'tags', unpack(scored))
  end
end

local function retag(entry, tags)
  local list = tagListAfter(entry, tags)
  if list and (list ~= '' or entry.tagged) then
    setTagList(entry.key, list)
    entry.tagged = list ~= ''
  end
end

-- Stamps of tags are apart from those of keys, so that neither kind has the other forgotten. The
-- empty tag stands for any, and so is their floor. The state has the latest stamp, to stand in for
-- them all once the set has expired or is evicted.
local function stampTag(tag, version)
  local stamps, latest = prefix .. 'removals', tonumber(call('HGET', STATE, 'removal')) or 0
  call('ZADD', stamps, 'NX', digits(latest), '')
  call('ZADD', stamps, 'GT', digits(version), tag == '' and '' or hashOf(tag))
  call('HSET', STATE, 'removal', digits(max(latest, version)))
  local old = call('ZCOUNT', stamps, '-inf', digits(versionAt(now - STAMP_LIFETIME)))
  local surplus = max(min(old, BATCH), call('ZCARD', stamps) - MOST_TAG_STAMPS)
  if surplus > 1 then
    local forgotten = call('ZPOPMIN', stamps, surplus)
    call('ZADD', stamps, 'GT', forgotten[#forgotten], '')
  end
  call('PEXPIRE', stamps, STAMP_LIFETIME / 1000)
end

-- Returns the last version at which a tag was removed that the put would leave its entry with, and
-- the last at which one may have been.
local function tagsRemovedAt(entry, write)
  local hashes = {''}
  if write.value and (entry.tagged or write.tags ~= '') then
    for tag in string.gmatch(tagListAfter(entry, write.tags) or '', '[^\253\254]+') do
      hashes[#hashes + 1] = hashOf(tag)
    end
  end
  if #hashes == 1 then
    return 0, 0
  end
  local stamps, latest = call('ZMSCORE', prefix .. 'removals', unpack(hashes)), 0
  for i = 2, #hashes do
    latest = max(latest, stamps[i] or 0)
  end
  return latest, tonumber(stamps[1] or call('HGET', STATE, 'removal')) or 0
end

