class Odd(int):
    def __eq__(self, other):
        return False
odd, half, act = Odd(2), 1.5, None
act = len
print(odd == 2, act is not None, half * 2)
