<FeatureParameterInteger><value>4</value></FeatureParameterInteger>
