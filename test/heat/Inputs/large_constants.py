kind = "memref<5001xi32>"
factors = {"main_table": 1, "twin": 1, "free": 3}
for name, factor in factors.items():
    values = [i * factor for i in range(5001)]
    print(f'memref.global "private" constant @{name} : {kind} = dense<{values}>')
print("func.func @main() {")
print("%last = arith.constant 5000 : index")
for name in factors:
    print(f"%{name} = memref.get_global @{name} : {kind}")
    print(f"%{name}_value = memref.load %{name}[%last] : {kind}")
    print(f"vector.print %{name}_value : i32")
print("return }")
