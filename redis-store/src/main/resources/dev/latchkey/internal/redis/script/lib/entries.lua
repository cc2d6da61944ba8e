-- Everything that can happen to an entry. Whether it may happen is for the script to decide.

local function setDeadline(entry, deadline, fixed)
  if not entry.foreign then
    if entry.near and (deadline < entry.deadline or fixed == 1) then
      recallCopies(entry)
      if near then
        near[NEAR_SHORTENED] = near[NEAR_MET]
      end
    end
    entry.deadline, entry.fixed = deadline, fixed
    call('SETRANGE', entry.name, '0', header(entry))
  end
end

-- Applies access expiry, and returns whether there was any to apply.
local function applyAccess(entry, lifetime)
  local applies = lifetime ~= KEEP and entry.version and entry.fixed == 0 and entry.deadline > now
  if applies then
    setDeadline(entry, min(after(lifetime), entry.ceiling or NEVER), 0)
  end
  return applies
end

local function discard(entry)
  if near and (entry.version or 0) >= cleared then
    recallCopies(entry)
  end
  if entry.tagged or tagged and (entry.foreign or not entry.version) then
    setTagList(entry.key, '')
    entry.tagged = nil
  end
  removeFromIndex(entry.key)
  call('UNLINK', entry.name)
  entry.version, entry.deadline, entry.foreign, entry.discarded = nil, nil, nil, true
end

-- The stamp takes over from the entry's version, since losing an entry says nothing new about the
-- database. Whoever removes it on purpose stamps the key.
local function remove(entry, kind, withoutValue)
  local recording = isRecording()
  local old = recording and not withoutValue and valueOf(entry)
  local version = nextVersion()
  if kind ~= REMOVED and not entry.foreign then
    stamp(entry.key, entry.version)
  end
  discard(entry)
  if recording then
    record(kind, version, entry.key, nil, old)
  end
  return version
end

local function evict(entry, withoutValue)
  remove(entry, EVICTED, withoutValue)
  notes[#notes + 1] = ENTRY_EVICTED
end

-- 'checked' is a version that the caller has decoded, or minus one that it could not, or 0.
local function evictIfUnreadable(entry, checked)
  if entry.version == -checked and not entry.claim.token then
    evict(entry)
  end
end

local function store(entry, write)
  local recording = isRecording()
  local found, value, kept = entry.version, write.value, not write.evictable
  local old = recording and found and valueOf(entry)
  local version, text = nextVersion()
  if entry.near or entry.foreign then
    recallCopies(entry)
  end
  rewrite(entry, version, found and write.onUpdate or write.onCreate, write.fixed, write.ceiling)
  if not found or entry.foreign or reindex then
    addToIndex(entry.key, text, kept)
  end
  if found and kept ~= entry.kept then
    setEvictable(entry.key, not kept)
  end
  if write.tags ~= '' then
    retag(entry, write.tags)
  end
  entry.loaded, entry.kept = write.isLoad and (not found or write.isReload), kept
  if found and not entry.foreign then
    call('SET', entry.name, header(entry) .. value, 'KEEPTTL')
  else
    call('SET', entry.name, header(entry) .. value)
    entry.foreign, entry.created = nil, true
  end
  if recording then
    record(found and UPDATED or CREATED, version, entry.key, value, old)
  end
end

