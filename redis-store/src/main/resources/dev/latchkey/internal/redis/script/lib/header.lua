-- The bytes before an entry's value, which StoredFormat.java describes.
--
-- An entry is a table of its key, its Redis key (name) and its claim; and while it is present, its
-- version, deadline and ceiling (if its header has one), whether its lifetime is fixed, whether a
-- load created it, whether it has tags, whether a near cache may have it, and whether it is kept:
-- written by a cache that is not evictable.
local function header(entry)
  local flags = entry.fixed * FLAG_FIXED + (entry.loaded and FLAG_LOADED or 0)
      + (entry.tagged and FLAG_TAGGED or 0)
      + (entry.kept and FLAG_KEPT or 0) + (entry.ceiling and FLAG_CEILING or 0)
      + (entry.near and FLAG_NEAR or 0)
  return struct.pack(entry.ceiling and '>c2BI8I8I8' or '>c2BI8I8', MAGIC, flags, entry.version,
      entry.deadline, entry.ceiling)
end

-- Returns a key's entry, without its claim. Bytes that are not ours count as an entry whose value
-- cannot be read. A flag that a later release has set may move the value, or oblige a writer to do
-- more, so it stops the script.
local function readEntry(key)
  -- Naming the fields gives the table its size at once.
  local entry = {key = key, name = prefix .. 'e:' .. key, claim = nil, version = nil,
      deadline = nil, fixed = nil, loaded = nil, kept = nil, ceiling = nil}
  local bytes = redis.pcall('GETRANGE', entry.name, '0', LONG_HEADER_END)
  if bytes == '' then
    return entry
  end
  if type(bytes) == 'string' and #bytes >= SHORT_HEADER then
    local magic, flags, version, deadline = struct.unpack('>c2BI8I8', bytes)
    if magic == FIRST_MAGIC and flags <= FLAG_FIXED then
      magic, flags = MAGIC, flags + FLAG_CEILING
    end
    local has = bit.band
    local long = has(flags, FLAG_CEILING) ~= 0
    if magic == MAGIC and version > 0 and version < NEVER and deadline <= NEVER
        and (#bytes == LONG_HEADER or not long) then
      if has(flags, KNOWN_FLAGS) ~= flags then
        error(redis.error_reply('FORMAT An entry has flags that this release does not know'))
      end
      entry.version, entry.deadline, entry.fixed = version, deadline, has(flags, FLAG_FIXED)
      entry.loaded, entry.kept = has(flags, FLAG_LOADED) ~= 0, has(flags, FLAG_KEPT) ~= 0
      entry.near = has(flags, FLAG_NEAR) ~= 0 or nil
      entry.tagged = has(flags, FLAG_TAGGED) ~= 0 or nil
      entry.ceiling = long and struct.unpack('>I8', bytes, SHORT_HEADER + 1)
      return entry
    end
  end
  entry.fixed, entry.version, entry.deadline, entry.foreign = 0, NEVER, NEVER, true
  return entry
end

-- Returns false for a value that is foreign or too large.
local function valueOf(entry)
  local start = entry.ceiling and LONG_VALUE_AT or SHORT_VALUE_AT
  local value = not entry.foreign and call('GETRANGE', entry.name, start, VALUE_LIMIT)
  return value and #value <= LARGEST_VALUE and value
end

-- Gives an entry the header of a put.
local function rewrite(entry, version, lifetime, fixed, ceiling)
  entry.version, entry.ceiling, entry.loaded = version, ceiling < NEVER and after(ceiling), false
  if lifetime ~= KEEP then
    entry.deadline, entry.fixed = after(lifetime), fixed
  end
end

