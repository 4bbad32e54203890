<?xml version="1.0" encoding="UTF-8"?>
<!-- A service whose penalties the simulation can foretell. -->
<wsag:Template wsag:TemplateId="1"
    xmlns:wsag="http://schemas.ggf.org/graap/2007/03/ws-agreement"
    xmlns:wt="urn:wsag:terms:1">
  <wsag:Name>probed</wsag:Name>
  <wsag:Context>
    <wsag:ServiceProvider>AgreementResponder</wsag:ServiceProvider>
    <wsag:TemplateId>1</wsag:TemplateId>
    <wsag:TemplateName>probed</wsag:TemplateName>
  </wsag:Context>
  <wsag:Terms>
    <wsag:All>
      <wsag:ServiceDescriptionTerm wsag:Name="schedule" wsag:ServiceName="s">
        <wt:Schedule><wt:Duration>PT35S</wt:Duration></wt:Schedule>
      </wsag:ServiceDescriptionTerm>
      <wsag:ServiceDescriptionTerm wsag:Name="price" wsag:ServiceName="s">
        <wt:Price>
          <wt:Currency>EUR</wt:Currency>
          <wt:Amount>0.35</wt:Amount>
          <wt:Metered>0.01 * agreement.used / 1s</wt:Metered>
        </wt:Price>
      </wsag:ServiceDescriptionTerm>
      <wsag:ServiceDescriptionTerm wsag:Name="monitoring" wsag:ServiceName="s">
        <wt:Monitoring>
          <wt:Measurement Name="load">
            <wt:Scrape Series="load" Every="PT8S">https://probe.example/metrics</wt:Scrape>
          </wt:Measurement>
        </wt:Monitoring>
      </wsag:ServiceDescriptionTerm>
      <wsag:ServiceProperties wsag:Name="variables" wsag:ServiceName="s">
        <wsag:VariableSet>
          <wsag:Variable wsag:Name="up" wsag:Metric="boolean">
            <wsag:Location>up</wsag:Location>
          </wsag:Variable>
          <wsag:Variable wsag:Name="load" wsag:Metric="decimal">
            <wsag:Location>load</wsag:Location>
          </wsag:Variable>
        </wsag:VariableSet>
      </wsag:ServiceProperties>
      <wsag:GuaranteeTerm wsag:Name="uptime" wsag:Obligated="ServiceProvider">
        <wsag:ServiceScope wsag:ServiceName="s"/>
        <wsag:ServiceLevelObjective>
          <wsag:CustomServiceLevel>up</wsag:CustomServiceLevel>
        </wsag:ServiceLevelObjective>
        <wsag:BusinessValueList>
          <wsag:Penalty>
            <wsag:AssessmentInterval><wsag:TimeInterval>PT10S</wsag:TimeInterval></wsag:AssessmentInterval>
            <wsag:ValueUnit>EUR</wsag:ValueUnit>
            <wsag:ValueExpression>0.01</wsag:ValueExpression>
          </wsag:Penalty>
        </wsag:BusinessValueList>
      </wsag:GuaranteeTerm>
      <wsag:GuaranteeTerm wsag:Name="speed" wsag:Obligated="ServiceProvider">
        <wsag:ServiceScope wsag:ServiceName="s"/>
        <wsag:ServiceLevelObjective>
          <wsag:CustomServiceLevel>max(load over 20s) lt 1</wsag:CustomServiceLevel>
        </wsag:ServiceLevelObjective>
        <wsag:BusinessValueList>
          <wsag:Penalty>
            <wsag:AssessmentInterval><wsag:TimeInterval>PT10S</wsag:TimeInterval></wsag:AssessmentInterval>
            <wsag:ValueUnit>EUR</wsag:ValueUnit>
            <wsag:ValueExpression>0.01</wsag:ValueExpression>
          </wsag:Penalty>
          <wsag:CustomBusinessValue>
            <wt:Assessment><wt:StaleAfter>PT9S</wt:StaleAfter></wt:Assessment>
          </wsag:CustomBusinessValue>
        </wsag:BusinessValueList>
      </wsag:GuaranteeTerm>
    </wsag:All>
  </wsag:Terms>
  <wsag:CreationConstraints/>
</wsag:Template>
