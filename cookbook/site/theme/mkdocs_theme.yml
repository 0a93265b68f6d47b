locale: en
