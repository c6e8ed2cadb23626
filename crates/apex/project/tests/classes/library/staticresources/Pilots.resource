LastName,AccountId,Birthdate
Sato,2,1990-03-01
