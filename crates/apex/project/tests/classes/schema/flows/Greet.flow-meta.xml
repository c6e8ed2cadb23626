<Flow><apiVersion>61.0</apiVersion><label>Greet</label><processType>AutoLaunchedFlow</processType><status>Active</status><start><object>Campaign</object></start></Flow>
