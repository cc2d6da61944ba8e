-- The way through the entries that have a tag.

-- Returns the bounds of a tag's members, or for the empty tag those of all.
local function rangeOfTag(tag)
  if tag == '' then
    return '[t', '(u'
  end
  return '[t' .. tag .. '\254', '(t' .. tag .. '\255'
end

local function keyOfMember(member)
  local kind = string.sub(member, 1, 1)
  return kind == 'k' and struct.unpack('>I4c0', member, 2)
      or kind == 't' and string.sub(member, string.find(member, '\254', 1, true) + 1)
end

-- Opens a batch of a tag's entries for the visitor, until that says that it has had enough. Returns
-- the cursor for the next batch, which is empty at first and at the end. The first batch fixes the
-- last member, so that writers cannot keep the walk going. It is 'guarded' on a server that may
-- evict any key.
local function walkTag(tag, cursor, guarded, visit)
  local set = prefix .. 'tags'
  if guarded == 1 and not call('ZSCORE', set, 'c') then
    error(redis.error_reply('MEND The index of tags has to be checked first'))
  end
  local from, to = rangeOfTag(tag)
  if cursor ~= '' then
    from, to = cmsgpack.unpack(cursor)
  end
  local members = call('ZRANGE', set, from, to, 'BYLEX', 'LIMIT', 0, BATCH + 1)
  for i, member in ipairs(members) do
    local entry = open(keyOfMember(member))
    local enough = entry.version and entry.tagged and visit(entry)
    if not entry.tagged and not entry.discarded and not forgetIfVanished(entry) then
      setTagList(entry.key, '')
    end
    close(entry)
    if i < #members and (enough or i == BATCH) then
      local final = call('ZRANGE', set, to, '[' .. members[i + 1], 'BYLEX', 'REV', 'LIMIT', 0, 1)[1]
      return final and cmsgpack.pack('[' .. members[i + 1], '[' .. final) or ''
    end
  end
  return ''
end

-- The index of keys reveals most entries that the server has evicted. This samples for the tags of
-- those whose place in that was evicted too, and returns whether it found any.
local function forgetSomeStrayTags()
  local found = false
  for _, member in ipairs(call('ZRANDMEMBER', prefix .. 'tags', 16)) do
    local key = keyOfMember(member)
    if key and call('EXISTS', prefix .. 'e:' .. key) == 0 then
      local entry = open(key)
      forgetIfVanished(entry)
      close(entry)
      setTagList(key, '')
      found = true
    end
  end
  return found
end

