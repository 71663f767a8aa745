-- Works as a user of Neovim would, and prints what it saw as JSON.
local seen = {}

local function await(what, holds)
  assert(vim.wait(30000, holds, 20), 'gave up waiting for ' .. what)
end

local function open(name)
  vim.cmd.edit(name)
  await('the server', function()
    local client = vim.lsp.get_clients({ bufnr = 0 })[1]
    return client ~= nil and client.initialized == true
  end)
  return vim.api.nvim_get_current_buf()
end

local function text(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), '\n')
end

local source = open('reverse.ll')

vim.cmd([[silent %s/%mul, %count/%add, %count/]])
await('a diagnostic', function() return #vim.diagnostic.get(source) > 0 end)
seen.codes = vim.tbl_map(function(diagnostic) return diagnostic.code end, vim.diagnostic.get(source))
vim.cmd('silent undo')
await('a clean file', function() return #vim.diagnostic.get(source) == 0 end)

vim.fn.search('%mul =')
vim.lsp.buf.rename('first')
await('the new name', function() return text(source):find('%first', 1, true) ~= nil end)
seen.renamed = text(source)

for _, title in ipairs({ 'Show PTX', 'Show registers and occupancy', 'Show optimized IR', 'Show passes', 'Run' }) do
  vim.api.nvim_set_current_buf(source)
  vim.fn.search('%first =')
  vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.title == title end })
  await(title, function() return vim.api.nvim_get_current_buf() ~= source end)
  seen[title] = text(0)
end

local tile = open('gemm.tile')
local params = { textDocument = vim.lsp.util.make_text_document_params(tile) }
for _, answer in pairs(vim.lsp.buf_request_sync(tile, 'textDocument/documentSymbol', params, 30000)) do
  seen.tileSymbol = answer.result[1].name
end

io.stdout:write(vim.json.encode(seen))
