-- Returns the number of entries, and of locks.
return {notes, (call('HGET', prefix .. 'buckets', 'entries') or 0) + 0,
    call('ZCOUNT', prefix .. 'locks', '(' .. digits(now), '+inf')}
