<StandardValueSet><standardValue><fullName>Regatta</fullName><default>true</default></standardValue></StandardValueSet>
