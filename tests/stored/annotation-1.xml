<carDealerInformation>
  <dealer><id>1</id><name>Audi Dealers</name>
    <car><model>A6 Avant</model><price>26000</price></car>
  </dealer>
  <dealer><id>2</id><name>Fiat Dealers</name>
    <car><model>Cinquecento</model><price>5000</price></car>
    <car><model>Multipla</model><price/></car>
    <car><model>Idea</model></car>
  </dealer>
  <dealer><id>3</id><name>Renauld Dealers</name></dealer>
<dataQuality><completeness>
  <numberElements>21</numberElements>
  <numberMissingElements>1</numberMissingElements>
  <missingElements>
    <elem><name>price</name><numberTimes>1</numberTimes></elem>
  </missingElements>
  <numberValues>14</numberValues>
  <numberMissingValues>2</numberMissingValues>
  <missingValues>
    <elem><name>price</name><numberTimes>2</numberTimes></elem>
  </missingValues>
  <fields version="1" digest="8f53998edc279bf3">
    <field name="dealer" elements="3" values="0"/>
    <field name="id" elements="3" values="3"/>
    <field name="name" elements="3" values="3"/>
    <field name="car" elements="4" values="0"/>
    <field name="model" elements="4" values="4"/>
    <field name="price" elements="4" values="4"/>
  </fields>
</completeness></dataQuality></carDealerInformation>
