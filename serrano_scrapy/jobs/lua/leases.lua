-- Who runs what: tickets in the stream's consumer group, and the workers' signs of life.

local WORKERS = prefix .. 'workers' -- hash: worker -> [last sign of life, end of its lease], in milliseconds
local ALL = 1000000000

local function now()
  local time = call('TIME')
  return time[1] * 1000 + math.floor(time[2] / 1000)
end

local function show_life(worker, lease)
  call('HSET', WORKERS, worker, cjson.encode({now(), now() + lease}))
end

-- The latest sign of life among the workers whose leases run, or of `only` if that is given.
local function latest_life(only)
  local latest = false
  for _, worker in ipairs(call('HKEYS', WORKERS)) do
    local seen, expiry = unpack(cjson.decode(call('HGET', WORKERS, worker)))
    if expiry < now() then
      call('HDEL', WORKERS, worker)
    elseif not only or worker == only then
      latest = math.max(latest or 0, seen)
    end
  end
  return latest
end

-- Every message is read in the script that adds it, so the next one to be delivered is this one.
local function deliver(id, worker)
  local ticket = call('XADD', RUNNING, '*', 'id', id)
  call('XREADGROUP', 'GROUP', GROUP, worker, 'COUNT', 1, 'STREAMS', RUNNING, '>')
  return ticket
end

local function entry_of(ticket)
  local message = call('XRANGE', RUNNING, ticket, ticket)[1]
  return message and message[2][2]
end

local function void(ticket)
  call('XACK', RUNNING, GROUP, ticket)
  call('XDEL', RUNNING, ticket)
end

local function give_back(ticket)
  wait(entry_of(ticket))
  void(ticket)
end

-- `...` is a worker, or nothing for all of them.
local function give_back_all(...)
  for _, pending in ipairs(call('XPENDING', RUNNING, GROUP, '-', '+', ALL, ...)) do give_back(pending[1]) end
end
