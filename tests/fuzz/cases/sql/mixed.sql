BEGIN; UPDATE Crew SET hp = hp - 2; SELECT nick FROM Rich JOIN Crew USING (nick); TICK; SAVE 'refused'
