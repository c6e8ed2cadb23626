<ValidationRule><active>true</active><errorConditionFormula>Name = 'Rocks' &amp;&amp; NOT($Permission.Steer)</errorConditionFormula><errorMessage>Needs a helmsman</errorMessage></ValidationRule>
