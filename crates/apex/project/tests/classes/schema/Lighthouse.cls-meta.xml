<ApexClass><apiVersion>59.0</apiVersion></ApexClass>
