// Loses a deposit. docs/guides/dart.md finds out why.
int balance = 100;

Future<int> afterFee(int amount) async {
  await Future<void>.delayed(Duration.zero);
  return amount - 1;
}

Future<void> deposit(int amount) async {
  balance += await afterFee(amount);
  print('deposited $amount');
}

Future<void> main() async {
  await Future.wait([deposit(21), deposit(51)]);
  print('balance $balance');
}
