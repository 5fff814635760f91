test('tool', find_program('python3'), args: [files('test_tool.py'), slab5_tool], timeout: 300, suite: 'unit')
