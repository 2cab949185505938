-- Decodes the attributes above in every MAD that Wireshark's InfiniBand dissector has found.
-- Offsets and widths are in bits, and constants are 16 hexadecimal digits.

local protocol = Proto("ibis", "InfiniBand attributes declared in ibis")
local mad_start = Field.new("infiniband.mad.baseversion")

local MAD_SIZE, CLASS_SA, GET_TABLE_RESPONSE = 256, 0x03, 0x92
local AT_CLASS, AT_METHOD, AT_ATTRIBUTE, AT_MODIFIER, AT_OUI, AT_RECORD_SIZE = 1, 3, 16, 20, 37, 44
local AT_RMPP_TYPE, AT_RMPP_FLAGS, AT_RMPP_LENGTH, AFTER_RMPP = 25, 26, 32, 36
local RMPP_DATA = 1
-- Bits of the RMPP flags, counted from the left.
local RMPP_LAST, RMPP_FIRST, RMPP_ACTIVE = 5, 6, 7

local registered, kinds, by_home = {}, {}, {}

-- Variants of a field share its name. One of another kind gets a number after it.
local function register(filter, kind, make)
  local name, number = filter, 1
  while kinds[name] and kinds[name] ~= kind do
    number = number + 1
    name = filter .. "_" .. number
  end
  kinds[name] = kind
  registered[#registered + 1] = make(name)
  return registered[#registered]
end

local function register_number(filter, field)
  local shown = (field.type == "integer" and not field.flags) and base.DEC or base.HEX
  local names
  for _, constant in ipairs(field.enum or {}) do
    if constant[2]:sub(1, 8) == "00000000" then
      names = names or {}
      local value = tonumber(constant[2], 16)
      names[value] = names[value] or constant[1]
    end
  end
  local kind = field.width > 32 and "uint64" or field.width > 16 and "uint32"
    or field.width > 8 and "uint16" or "uint8"
  return register(filter, "number", function(name)
    return ProtoField[kind](name, field.name, shown, names)
  end)
end

local plain_kinds = {layout = "none", gid = "ipv6", string = "string", bytes = "bytes"}

local function word(name)
  return (name:lower():gsub("[^a-z0-9_]", "_"))
end

local function register_fields(prefix, fields)
  for _, field in ipairs(fields) do
    local filter, kind = prefix .. "." .. word(field.name), plain_kinds[field.type]
    field.shown = not kind and register_number(filter, field)
      or register(filter, kind, function(name) return ProtoField[kind](name, field.name) end)
    register_fields(filter, field.fields or {})
  end
end

for _, attribute in ipairs(attributes) do
  local filter = "ibis." .. word(attribute.name)
  attribute.shown = register(filter, "none", function(name) return ProtoField.none(name, attribute.name) end)
  register_fields(filter, attribute.fields)
  for _, modifier in ipairs(attribute.modifiers) do
    modifier.type = "integer"
    modifier.shown = register_number(filter .. ".modifier." .. word(modifier.name), modifier)
  end
  for _, home in ipairs(attribute.homes) do
    home.attribute = attribute
    by_home[string.format("%d %d %d", home.class, attribute.id, home.oui or 0)] = home
  end
end
protocol.fields = registered

-- The bytes that hold these bits, or nil if the capture lacks them.
local function bytes_of(data, offset, width)
  local first, after = math.floor(offset / 8), math.ceil((offset + width) / 8)
  return after <= data:len() and data:range(first, after - first) or nil
end

-- Byte by byte, so that a number of any width is a UInt64.
local function number_at(data, offset, width)
  local value, after = UInt64(0), offset + width
  while offset < after do
    local taken = math.min(8 - offset % 8, after - offset)
    value = value:lshift(taken) + bytes_of(data, offset, taken):bitfield(offset % 8, taken)
    offset = offset + taken
  end
  return value
end

local function is_present(field, data, start)
  for _, condition in ipairs(field.when or {}) do
    if not bytes_of(data, start + condition.offset, condition.width) then return false end
    local actual, found = number_at(data, start + condition.offset, condition.width), false
    for _, value in ipairs(condition.values) do found = found or actual == UInt64.fromhex(value) end
    if not found then return false end
  end
  return true
end

local function add_number(tree, field, range, value)
  local item = tree:add(field.shown, range, field.width > 32 and value or value:tonumber())
  local names = {}
  for _, flag in ipairs(field.flags or {}) do
    local bits = UInt64.fromhex(flag[2])
    if bits ~= UInt64(0) and value:band(bits) == bits then names[#names + 1] = flag[1] end
  end
  if #names > 0 then item:append_text(" (" .. table.concat(names, " ") .. ")") end
  return item
end

local add_fields

local function add_value(tree, field, data, offset)
  local range = bytes_of(data, offset, field.width)
  if not range then return nil end
  if not plain_kinds[field.type] then
    return add_number(tree, field, range, number_at(data, offset, field.width))
  end
  local item = field.type == "string" and tree:add_packet_field(field.shown, range, ENC_UTF_8)
    or tree:add(field.shown, range)
  add_fields(item, field.fields or {}, data, offset)
  return item
end

function add_fields(tree, fields, data, start)
  for _, field in ipairs(fields) do
    for entry = 0, is_present(field, data, start) and (field.count or 1) - 1 or -1 do
      local item = add_value(tree, field, data, start + field.offset + entry * (field.stride or 0))
      if item and field.count then item:prepend_text("[" .. entry .. "] ") end
    end
  end
end

local function add_attribute(tree, attribute, mad, start)
  if start >= mad:len() then return end
  local data = mad:range(start, math.min(attribute.size, mad:len() - start))
  add_fields(tree:add(attribute.shown, data), attribute.fields, data, 0)
end

local function rmpp_flag(mad, bit)
  return mad:range(AT_RMPP_FLAGS, 1):bitfield(bit, 1) == 1
end

-- The records that lie wholly in the first segment of a table.
local function add_records(tree, home, mad)
  local step, after = 8 * mad:range(AT_RECORD_SIZE, 2):uint(), mad:len()
  if rmpp_flag(mad, RMPP_ACTIVE) and rmpp_flag(mad, RMPP_LAST) then
    after = math.min(after, AFTER_RMPP + mad:range(AT_RMPP_LENGTH, 4):uint())
  end
  if step == 0 then return end
  for start = home.start, after - step, step do add_attribute(tree, home.attribute, mad, start) end
end

local function home_of(mad)
  local key = string.format("%d %d ", mad:range(AT_CLASS, 1):uint(), mad:range(AT_ATTRIBUTE, 2):uint())
  local own = by_home[key .. string.format("%d", mad:range(AT_OUI, 3):uint())]
  return own or by_home[key .. "0"]
end

function protocol.dissector(_, packet, tree)
  local found = mad_start()
  if not found then return end
  local length = math.min(MAD_SIZE, found.source:len() - found.offset)
  if length < AT_RECORD_SIZE + 2 then return end
  local mad = found.source:range(found.offset, length)
  local home = home_of(mad)
  if not home then return end
  -- An acknowledgement has no attribute, and a later segment has it at another place.
  if home.rmpp and rmpp_flag(mad, RMPP_ACTIVE)
      and (mad:range(AT_RMPP_TYPE, 1):uint() ~= RMPP_DATA or not rmpp_flag(mad, RMPP_FIRST)) then
    return
  end
  local attribute, word_of_modifiers = home.attribute, mad:range(AT_MODIFIER, 4)
  local subtree = tree:add(protocol, mad)
  for _, modifier in ipairs(attribute.modifiers) do
    local value = number_at(word_of_modifiers, 32 - modifier.shift - modifier.width, modifier.width)
    add_number(subtree, modifier, word_of_modifiers, value):prepend_text("Modifier ")
  end
  if home.class == CLASS_SA and mad:range(AT_METHOD, 1):uint() == GET_TABLE_RESPONSE then
    add_records(subtree, home, mad)
  else
    add_attribute(subtree, attribute, mad, home.start)
  end
  packet.cols.info:append(" [" .. attribute.name .. "]")
end

register_postdissector(protocol)
