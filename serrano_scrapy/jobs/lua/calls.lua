-- What a worker can ask for. ARGV[1] is the request as JSON, and binary values follow it.

local request = cjson.decode(ARGV[1])
local worker, lease = request.worker, request.lease
local calls = {}

local function job(field)
  return call('HGET', JOB, field)
end

local function number(field)
  return tonumber(job(field)) or 0
end

local function lost()
  return redis.error_reply('JOBLOST the server no longer has what it had confirmed')
end

-- Replies are remembered for a while, so that a worker whose connection broke can ask again.
local function remember(reply)
  call('SET', prefix .. 'reply:' .. worker .. ':' .. request.serial, cjson.encode(reply), 'PX', request.memory)
  return reply
end

local function recall()
  local reply = call('GET', prefix .. 'reply:' .. worker .. ':' .. request.serial)
  return reply and cjson.decode(reply)
end

function calls.create()
  if call('EXISTS', JOB) == 0 then
    if call('EXISTS', RUNNING) == 1 then return lost() end
    call('HSET', JOB, 'format', request.format, 'uid', worker, 'identity', request.identity)
    call('XGROUP', 'CREATE', RUNNING, GROUP, '$', 'MKSTREAM')
  end
  return call('HMGET', JOB, 'format', 'uid', 'identity', 'seeded')
end

function calls.upgrade()
  call('HSET', JOB, 'format', request.format)
end

-- Every worker sends the same seeds, and those that are here already are passed over. Returns 1 once all are.
function calls.seed()
  if job('seeded') then return 1 end
  local stored = number('seeds')
  if stored < request.offset then return lost() end
  place(add(2 + stored - request.offset, #ARGV, -1 - stored, {}, {}))
  call('HSET', JOB, 'seeds', math.max(stored, request.offset + #ARGV - 1))
  if #ARGV > 1 then return 0 end
  call('HSET', JOB, 'seeded', 1)
  return 1
end

-- Joins the run that is going on, or starts the next. A worker that was just killed still has a lease, so
-- where that matters the caller is told to ask again, until one shows life after `since` or the leases end.
-- Returns the run's number (0 for asking again) and the time.
function calls.join()
  if not job('seeded') then return lost() end
  if call('HEXISTS', WORKERS, worker) == 0 then
    local since, winner = given(request.since), job('winner')
    local life = latest_life(winner)
    if life then
      local matters = winner or call('EXISTS', FAILED) == 1
      if matters and not (since and life > since) then return {0, now()} end
    elseif not (since and job('written')) then
      give_back_all()
      put_back_failed()
      call('HINCRBY', JOB, 'run', 1)
      call('HDEL', JOB, 'winner', 'written')
      call('DEL', WORKERS)
    end
  end
  show_life(worker, lease)
  return {number('run'), now()}
end

function calls.renew()
  show_life(worker, lease)
  for _, ticket in ipairs(request.tickets) do
    if call('XPENDING', RUNNING, GROUP, ticket, ticket, 1, worker)[1] then
      call('XCLAIM', RUNNING, GROUP, worker, 0, ticket, 'JUSTID')
    end
  end
end

function calls.take()
  local tickets = recall()
  if not tickets then
    tickets = {}
    for _, idle in ipairs(call('XPENDING', RUNNING, GROUP, 'IDLE', lease, '-', '+', request.count)) do
      extend(tickets, call('XCLAIM', RUNNING, GROUP, worker, lease, idle[1], 'JUSTID'))
    end
    if #tickets < request.count then
      local popped = call('ZPOPMAX', WAITING, request.count - #tickets)
      for index = 1, #popped, 2 do tickets[#tickets + 1] = deliver(popped[index], worker) end
    end
    if #tickets > 0 then remember(tickets) end
  end
  local taken = {}
  for _, ticket in ipairs(tickets) do
    local id = entry_of(ticket)
    if id then taken[#taken + 1] = {ticket, call('HGET', ENTRIES, id)} end
  end
  return {number('run'), taken}
end

function calls.claim()
  -- A branch that can no longer be committed must not keep the key from the one that replaces it.
  if given(request.ticket) and entry_of(request.ticket) ~= request.id then return 0 end
  return claim(request.key, request.id) and 1 or 0
end

function calls.reserve()
  local free = {}
  for _, key in ipairs(request.keys) do
    if call('SISMEMBER', ITEM_KEYS, key) == 0 then
      if (call('GET', RESERVED .. key) or request.id) ~= request.id then return false end
      free[#free + 1] = key
    end
  end
  for _, key in ipairs(free) do call('SET', RESERVED .. key, request.id, 'PX', lease) end
  return free
end

-- Whether all that the branch has claimed or reserved is still its own.
local function is_unchallenged(id)
  for _, key in ipairs(request.claims) do
    if (call('HGET', CLAIMS, key) or id) ~= id then return false end
  end
  for _, key in ipairs(request.keys) do
    if call('SISMEMBER', ITEM_KEYS, key) == 1 then return false end
  end
  return true
end

-- Returns {'refused'}, {'missing', key} or {'committed', the heir's ticket if it has one}.
function calls.finish()
  local earlier, id = recall(), request.id
  if earlier then return earlier end
  if entry_of(request.ticket) ~= id then return {'refused'} end
  for _, key in ipairs(request.reserved) do
    if call('GET', RESERVED .. key) == id then call('DEL', RESERVED .. key) end
  end
  -- A restart may have lost the branch's claims, or a reservation has run out. Then it may have to run again.
  if not is_unchallenged(id) then
    give_back(request.ticket)
    return {'refused'}
  end
  for _, key in ipairs(request.stored) do
    if call('HEXISTS', BLOB_USES, key) == 0 then return {'missing', key} end
  end

  local ended = parse(call('HGET', ENTRIES, id))
  local top = call('HINCRBY', JOB, 'top', request.children[2] - request.children[1] + 1)
  void(request.ticket)
  for _, key in ipairs(request.claims) do claim(key, id) end
  local kept = add(request.children[1], request.children[2], top, ended.groups, request.blobs)
  if given(request.failure) then
    local retry = given(request.retry) and parse(ARGV[request.retry]) or ended
    retain(retry.needs, request.blobs)
    call('HSET', ENTRIES, id, retry.record)
    call('RPUSH', FAILED, id)
    call('RPUSH', REPORTS, ARGV[request.failure])
  else
    call('HDEL', ENTRIES, id)
    call('HDEL', RANKS, id)
  end
  release(ended.needs)
  leave_groups(ended)
  for index = request.items[1], request.items[2] do call('RPUSH', ITEMS, ARGV[index]) end
  for _, key in ipairs(request.keys) do call('SADD', ITEM_KEYS, key) end
  if given(request.memo) then call('RPUSH', MEMOS, ARGV[request.memo]) end
  for _, mark in ipairs(request.marks) do call('SADD', MARKS, mark) end
  return remember({'committed', place(kept, request.heir) and deliver(request.heir, worker) or nil})
end

function calls.note()
  call('HSET', NOTES, request.name, ARGV[2])
end

function calls.noted()
  return call('HGET', NOTES, request.name)
end

function calls.blob()
  return {call('HGET', BLOBS, request.key), call('HGET', BLOB_NEEDS, request.key)}
end

function calls.unfinished()
  return {number('run'), unfinished()}
end

-- Returns 'won', 'written' or 'wait', and the run's number. A winner that dies or gives up is replaced.
function calls.wins_export()
  local run, winner = number('run'), job('winner')
  if number('exported') >= request.run then return {'written', request.run} end
  if run > request.run then return {'wait', run} end
  if unfinished() > 0 then return lost() end
  if winner and winner ~= worker and latest_life(winner) then return {'wait', run} end
  call('HSET', JOB, 'winner', worker)
  show_life(worker, lease)
  return {'won', run}
end

function calls.note_exported()
  call('HSET', JOB, 'written', 1, 'exported', request.run)
end

function calls.items()
  return call('LRANGE', ITEMS, request.start, request.start + request.count - 1)
end

function calls.memos()
  return call('LRANGE', MEMOS, request.start, request.start + request.count - 1)
end

function calls.remaining()
  return call('HSCAN', ENTRIES, request.cursor, 'COUNT', request.count)
end

function calls.failures()
  return call('LRANGE', REPORTS, 0, -1)
end

function calls.marks()
  return call('SMEMBERS', MARKS)
end

function calls.close()
  give_back_all(worker)
  call('XGROUP', 'DELCONSUMER', RUNNING, GROUP, worker)
  call('HDEL', WORKERS, worker)
  if job('winner') == worker and not job('written') then call('HDEL', JOB, 'winner') end
end

-- A server that came back with older data only makes branches run again. These losses cannot be made good.
if request.call ~= 'create' then
  if job('uid') ~= request.uid or number('run') < request.run then return lost() end
  if request.won and job('winner') ~= worker then return lost() end
end
return calls[request.call]()
